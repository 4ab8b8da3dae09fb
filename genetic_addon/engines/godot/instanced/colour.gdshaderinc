// Works out a character's colours from the shared images and its record. Written by Genetic Characters.

// For each material: three values, and where a record has how many of them in their place.
uniform highp sampler2D materials : filter_nearest;

vec4 material_value(int material, int record, vec2 own, int value) {
	if (value < int(own.y)) {
		return texel(records, record + int(own.x) + value);
	}
	return texel(materials, 4 * material + value);
}

// The Compatibility renderer leaves images in sRGB, and expects a shader's colours in it.
vec3 from_image(vec3 colour) {
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	return mix(colour / 12.92, pow((colour + 0.055) / 1.055, vec3(2.4)), step(0.04045, colour));
#else
	return colour;
#endif
}

vec3 for_renderer(vec3 colour) {
	vec3 lit = max(colour, 0.0);
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	return mix(lit * 12.92, 1.055 * pow(lit, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, lit));
#else
	return lit;
#endif
}

#ifdef NORMAL_MAPPED
uniform sampler2D normal_map : filter_linear_mipmap;

// The tangents follow from how the position and the UV change across the screen.
vec3 bumped(vec3 normal, vec3 along_x, vec3 along_y, vec2 uv_x, vec2 uv_y, vec2 stored) {
	vec3 across_x = cross(normal, along_x);
	vec3 across_y = cross(along_y, normal);
	vec3 tangent = across_y * uv_x.x + across_x * uv_y.x;
	vec3 binormal = across_y * uv_x.y + across_x * uv_y.y;
	vec2 lengths = vec2(length(tangent), length(binormal));
	if (min(lengths.x, lengths.y) < 1e-18) {
		return normal;
	}
	vec2 slope = 2.0 * stored - 1.0;
	vec3 aside = slope.x * tangent / lengths.x - slope.y * binormal / lengths.y;
	return normalize(sign(dot(along_x, across_y)) * aside + sqrt(max(1.0 - dot(slope, slope), 0.0)) * normal);
}
#endif

#ifdef PICTURE
uniform sampler2D picture : source_color, filter_linear_mipmap;
uniform sampler2DArray mixed : source_color, filter_linear_mipmap;
uniform int mix_count;
uniform int mix_record;
uniform sampler2DArray layers : filter_linear_mipmap;
uniform int tint_count;
uniform int tint_record;
// For each tint: its reference colour and its mode; and its layer, contrast and tolerance.
uniform vec4 tint_references[16];
uniform vec3 tint_settings[16];

const int MULTIPLY = 0;
const int RECOLOUR = 1;
const int REGION = 2;
const float DARKEST = 0.002;
const vec3 LUMINANCE = vec3(0.2126, 0.7152, 0.0722);

float colour_distance(vec3 first, vec3 second) {
	vec3 one = first + DARKEST;
	vec3 other = second + DARKEST;
	return distance(normalize(one), normalize(other)) + 0.5 * abs(sqrt(length(one)) - sqrt(length(other)));
}

vec4 tinted_picture(int record, vec2 uv) {
	vec4 stored = texture(picture, uv);
	vec3 own = from_image(stored.rgb);
	vec3 base = own;
	for (int i = 0; i < mix_count; i++) {
		vec4 share = texel(records, record + mix_record + i);
		base += share.rgb * (from_image(texture(mixed, vec3(uv, share.w)).rgb) - own);
	}
	base = max(base, 0.0);
	vec3 result = base;
	for (int i = 0; i < tint_count; i++) {
		vec4 target = texel(records, record + tint_record + i);
		vec3 reference = tint_references[i].rgb;
		int mode = int(tint_references[i].w);
		vec3 settings = tint_settings[i];
		if (mode == MULTIPLY || mode == RECOLOUR) {
			float shade = (dot(base, LUMINANCE) + DARKEST) / (dot(reference, LUMINANCE) + DARKEST);
			vec3 gain = mode == MULTIPLY ? (base + DARKEST) / (reference + DARKEST) : vec3(pow(shade, settings.y));
			float near = settings.z > 0.0 ? 2.0 - 2.0 * colour_distance(base, reference) / settings.z : 1.0;
			result = mix(result, gain * target.rgb, clamp(near, 0.0, 1.0));
		} else if (settings.x >= 0.0) {
			vec4 layer = texture(layers, vec3(uv, settings.x)) * vec4(vec3(255.0 / 128.0), 1.0);
			result += layer.rgb * target.rgb - layer.a * target.a * (mode == REGION ? base : result);
		}
	}
	return vec4(min(result, 1.0), stored.a);
}
#endif
