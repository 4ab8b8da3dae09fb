@tool
extends RefCounted
## Makes a crowd's meshes, shaders and textures, each when it is first needed. Written by Genetic Characters.

const Data := preload("data.gd")
const TINT_MODES := ["multiply", "recolour", "region", "paint"]
const LINKS := Mesh.ARRAY_CUSTOM_RGB_FLOAT << Mesh.ARRAY_FORMAT_CUSTOM0_SHIFT
const INFLUENCES := (
	Mesh.ARRAY_CUSTOM_RGBA_FLOAT << Mesh.ARRAY_FORMAT_CUSTOM1_SHIFT
	| Mesh.ARRAY_CUSTOM_RGBA_FLOAT << Mesh.ARRAY_FORMAT_CUSTOM2_SHIFT
)

var _data: Data
var _shared: Dictionary
var _shaders := {}
var _shadings := {}
var _bases := {}


func _init(data: Data) -> void:
	_data = data
	var values := PackedFloat32Array()
	for material: Dictionary in data.index.materials:
		values.append_array(material.values + [material.record, material.own_values, 0.0, 0.0])
	_shared = {
		"records": _texture(data.records, Image.FORMAT_RGBAH),
		"record_size": data.record_size,
		"materials": _texture(values.to_byte_array(), Image.FORMAT_RGBAF),
		"bones": _texture(data.bones.to_byte_array(), Image.FORMAT_RGBAF),
		"joint_count": data.index.joints.size(),
	}


## One level of a mesh, for a MultiMesh. `uniforms` say who is drawn.
func instanced_mesh(entry: Dictionary, level: int, uniforms: Dictionary) -> ArrayMesh:
	var basis: Dictionary = _data.index.bases[entry.basis]
	if entry.basis not in _bases:
		_bases[entry.basis] = _texture(_data.bytes(basis.texels), Image.FORMAT_RGBH)
	var shape := {
		"basis": _bases[entry.basis],
		"basis_size": int(basis.texels.shape[1]),
		"components": int(basis.components[level]),
		"coefficients": int(basis.record),
	}
	var mesh := ArrayMesh.new()
	for surface: Dictionary in entry.levels[level]:
		var own := arrays(surface)
		own[Mesh.ARRAY_CUSTOM1] = _data.bytes(surface.joints).to_float32_array()
		own[Mesh.ARRAY_CUSTOM2] = _data.bytes(surface.weights).to_float32_array()
		mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, own, [], {}, LINKS | INFLUENCES)
		mesh.surface_set_material(mesh.get_surface_count() - 1, material(surface, level, uniforms.merged(shape)))
	return mesh


## A surface in the mean shape, without its skin weights.
func arrays(surface: Dictionary) -> Array:
	var result := []
	result.resize(Mesh.ARRAY_MAX)
	result[Mesh.ARRAY_VERTEX] = _data.bytes(surface.positions).to_vector3_array()
	result[Mesh.ARRAY_NORMAL] = _data.bytes(surface.normals).to_vector3_array()
	result[Mesh.ARRAY_TEX_UV] = _data.bytes(surface.uvs).to_vector2_array()
	result[Mesh.ARRAY_CUSTOM0] = _data.bytes(surface.links).to_float32_array()
	if "colours" in surface:
		result[Mesh.ARRAY_COLOR] = _data.bytes(surface.colours).to_color_array()
	result[Mesh.ARRAY_INDEX] = _data.bytes(surface.triangles).to_int32_array()
	result[Mesh.ARRAY_INDEX].reverse()  # Godot's front faces run clockwise.
	return result


## A surface's material. With `character` among the uniforms, it is for that character's own mesh.
func material(surface: Dictionary, level: int, uniforms: Dictionary) -> ShaderMaterial:
	var shading: Dictionary = _data.index.shadings[surface.shading]
	if surface.shading not in _shadings:
		_shadings[surface.shading] = _images_and_tints(shading)
	var result := ShaderMaterial.new()
	result.shader = _shader(shading, level, "character" in uniforms)
	for table: Dictionary in [_shared, _shadings[surface.shading], uniforms]:
		for uniform: String in table:
			result.set_shader_parameter(uniform, table[uniform])
	return result


func _shader(shading: Dictionary, level: int, promoted: bool) -> Shader:
	var proxy: bool = level >= _data.index.first_proxy
	var switches := {
		"PROMOTED": promoted,
		"PROXY": proxy,
		"PICTURE": "picture" in shading,
		"NORMAL_MAPPED": "normal_map" in shading and not proxy,
		"SEE_THROUGH": shading.alpha != "opaque" and not proxy,
	}
	var code := "shader_type spatial;\nrender_mode %s" % ("cull_back" if shading.one_sided else "cull_disabled")
	code += ", depth_prepass_alpha;\n" if switches.SEE_THROUGH else ";\n"
	for switch: String in switches:
		code += "#define %s\n" % switch if switches[switch] else ""
	code += '#include "%s"\n' % get_script().resource_path.get_base_dir().path_join("character.gdshaderinc")
	if code not in _shaders:
		_shaders[code] = Shader.new()
		_shaders[code].code = code
	return _shaders[code]


func _images_and_tints(shading: Dictionary) -> Dictionary:
	var uniforms := {}
	for image: String in ["picture", "normal_map"]:
		if image in shading:
			uniforms[image] = ImageTexture.create_from_image(_data.image(shading[image]))
	if "mixes" in shading:
		uniforms.mixed = _stack(shading.mixes.images)
		uniforms.mix_count = int(shading.mixes.count)
		uniforms.mix_record = int(shading.mixes.record)
	if "tints" in shading:
		var references := PackedVector4Array()
		var settings := PackedVector3Array()
		for step: Dictionary in shading.tints.steps:
			references.append(Vector4(step.reference[0], step.reference[1], step.reference[2], TINT_MODES.find(step.mode)))
			settings.append(Vector3(step.get("layer", -1), step.get("contrast", 1.0), step.get("tolerance", 0.0)))
		uniforms.layers = _stack(shading.tints.layers)
		uniforms.tint_count = references.size()
		uniforms.tint_record = int(shading.tints.record)
		uniforms.tint_references = references
		uniforms.tint_settings = settings
	return uniforms


func _stack(views: Array) -> Texture2DArray:
	if views.is_empty():
		return null
	var images: Array[Image] = []
	images.assign(views.map(_data.image))
	var stack := Texture2DArray.new()
	stack.create_from_images(images)
	return stack


static func _texture(texels: PackedByteArray, format: Image.Format) -> ImageTexture:
	var image := Data.table(texels, format)
	if format == Image.FORMAT_RGBH:  # Few graphics cards have this format.
		image.convert(Image.FORMAT_RGBAH)
	return ImageTexture.create_from_image(image)
