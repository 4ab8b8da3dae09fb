// Develops, poses and colours one character of an instanced crowd. Written by Genetic Characters.
// With PROMOTED defined, the mesh is a single character's own, and a skeleton poses it.
// With PROXY, it is for the far distance: its vertices have the colours, and its normals are the mean body's.

// Every table is a texture of this many texels a row, which is read as one long list.
const int ROW = 4096;

uniform highp sampler2D records : filter_nearest;
uniform int record_size;

vec4 texel(highp sampler2D table, int at) {
	return texelFetch(table, ivec2(at % ROW, at / ROW), 0);
}

#include "colour.gdshaderinc"
#ifdef PROMOTED
uniform int character;
#else
#include "pose.gdshaderinc"
#endif

varying flat int own_record;
varying flat vec4 albedo_alpha;
varying flat vec4 emission_roughness;
varying flat float metallic;

void vertex() {
#ifndef PROMOTED
	int character = listed_character(INSTANCE_ID);
#endif
	int record = character * record_size;
	own_record = record;
	int material = int(CUSTOM0.y);
	vec2 own = texel(materials, 4 * material + 3).xy;
	albedo_alpha = material_value(material, record, own, 0);
	emission_roughness = material_value(material, record, own, 1);
	metallic = material_value(material, record, own, 2).x;
#if defined(PICTURE) && defined(PROXY)
	COLOR *= tinted_picture(record, UV);
#endif
#ifndef PROMOTED
	vec3 point = VERTEX;
	vec3 normal = NORMAL;
	develop(record, int(CUSTOM0.x), point, normal);
	pose(character, record, ivec4(CUSTOM1), CUSTOM2, point, normal);
	VERTEX = point;
	NORMAL = normalize(normal);
#endif
}

void fragment() {
	vec4 colour = albedo_alpha * COLOR;
#if defined(PICTURE) && !defined(PROXY)
	colour *= tinted_picture(own_record, UV);
#endif
#ifdef NORMAL_MAPPED
	NORMAL = bumped(NORMAL, dFdx(VERTEX), dFdy(VERTEX), dFdx(UV), dFdy(UV), texture(normal_map, UV).xy);
#endif
	ALBEDO = for_renderer(colour.rgb);
	EMISSION = for_renderer(emission_roughness.rgb);
	ROUGHNESS = emission_roughness.a;
	METALLIC = metallic;
#ifdef SEE_THROUGH
	ALPHA = colour.a;
#endif
}
