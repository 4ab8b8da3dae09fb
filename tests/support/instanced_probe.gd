extends SceneTree
## What a scenario for an instanced crowd can do. It extends this, and fills `seen` in `scenario()`.

## A vertex is drawn as a square of so many pixels a side, which hold the bits of its position and normal.
const SIDE := 6
const COLUMNS := 160
const HOOK := """
	bits = (uvec3(round(VERTEX * 32768.0 + 8388608.0)) << 8u) | uvec3(round(NORMAL * 127.0 + 127.0));
	int slot = first_slot + VERTEX_ID;
	VERTEX = vec3(float(slot % 160) + 0.5, -float(slot / 160) - 0.5, -1.0);
	POINT_SIZE = 6.0;
}
void fragment() {
	uint bit = uint(FRAGCOORD.x) % 6u + 6u * (uint(FRAGCOORD.y) % 6u);
	ALBEDO = vec3((bits >> min(bit, 31u)) & uvec3(1u));
}
"""

var seen := {}
var people: Node3D
var camera: Camera3D

var _screen: SubViewport
var _slots := 0
var _hooked := {}


func _initialize() -> void:
	_run.call_deferred()


func scenario() -> void:
	await process_frame


func _run() -> void:
	await scenario()
	FileAccess.open("res://seen.json", FileAccess.WRITE).store_string(JSON.stringify(seen, "", false))
	quit()


## Runs a scene with its time stopped and nothing drawn.
func open(scene: String) -> void:
	RenderingServer.render_loop_enabled = false
	change_scene_to_file("res://" + scene)
	await scene_changed
	camera = root.get_camera_3d()
	current_scene.set_process(false)
	people = current_scene.get_node_or_null("People")
	if people:
		people.speed = 0.0
		current_scene._label.hide()


func look(from: Vector3, at: Vector3, fov := 50.0) -> void:
	camera.look_at_from_position(from, at)
	camera.fov = fov


## Looks at a character's front from so many of its heights away, at this share of its height.
func face(character: int, distance: float, height: float, fov := 30.0) -> void:
	var place: Transform3D = people.get_character_transform(character)
	var size: float = people.get_height(character)
	look(place * (size * Vector3(0.3 * distance, height, distance)), place * (size * Vector3.UP * height), fov)


func draw(frames := 1) -> void:
	await process_frame
	await process_frame
	RenderingServer.render_loop_enabled = true
	for frame in frames:
		await RenderingServer.frame_post_draw
	RenderingServer.render_loop_enabled = false


func photograph(name: String) -> void:
	await draw()
	root.get_texture().get_image().save_png("res://%s.png" % name)


## Has the crowd's own shader draw a character's nearest level. Returns each surface's part and vertices.
func stage_vertices(character: int) -> Array:
	var surfaces := []
	for number: int in people._data.index.outfits[people._data.worn[character]]:
		var entry: Dictionary = people._data.index.meshes[number]
		var mesh := _mesh_for(character, entry)
		for surface in mesh.get_surface_count():
			var arrays := mesh.surface_get_arrays(surface)
			var links: PackedFloat32Array = arrays[Mesh.ARRAY_CUSTOM0]
			surfaces.append({"part": entry.part, "vertices": range(2, links.size(), 3).map(func(at): return int(links[at]))})
			_stage(arrays, mesh.surface_get_material(surface))
	return surfaces


## Has that shader draw these joints of a character, as vertices that no gene moves.
func stage_joints(character: int, joints: Array) -> void:
	var entry: Dictionary = people._data.index.meshes[people._data.index.outfits[people._data.worn[character]][0]]
	var material: ShaderMaterial = _mesh_for(character, entry).surface_get_material(0)
	material.set_shader_parameter("components", 0)
	var arrays := [PackedVector3Array(), PackedVector3Array(), null, null, null, null]
	arrays += [PackedFloat32Array(), PackedFloat32Array(), PackedFloat32Array(), null, null, null, null]
	for joint: int in joints:
		arrays[Mesh.ARRAY_VERTEX].append(people._data.head(character, joint))
		arrays[Mesh.ARRAY_NORMAL].append(Vector3.UP)
		arrays[Mesh.ARRAY_CUSTOM0].append_array([0, 0, 0])
		arrays[Mesh.ARRAY_CUSTOM1].append_array([joint, 0, 0, 0])
		arrays[Mesh.ARRAY_CUSTOM2].append_array([1, 0, 0, 0])
	_stage(arrays, material)


## Saves what is staged as a picture of its bits.
func read_back(name: String) -> void:
	var rows := ceili(float(_slots) / COLUMNS)
	_screen.size = SIDE * Vector2i(COLUMNS, rows)
	_screen.get_camera_3d().position = 0.5 * Vector3(COLUMNS, -rows, 0.0)
	_screen.get_camera_3d().size = rows
	root.disable_3d = true
	await draw()
	root.disable_3d = false
	_screen.get_texture().get_image().save_png("res://%s.png" % name)


func unstage() -> void:
	_screen.free()
	_slots = 0


## Saves a skinned model's vertices at rest and as its skeleton poses them. Returns their number by mesh.
func save_skinned(model: Node3D, name: String) -> Array:
	var file := FileAccess.open("res://%s.skinned" % name, FileAccess.WRITE)
	var skeleton: Skeleton3D = model.skeleton
	var meshes := []
	for node: MeshInstance3D in skeleton.find_children("*", "MeshInstance3D", false, false):
		var matrices: Array[Transform3D] = []
		for bind in node.skin.get_bind_count():
			var label := node.skin.get_bind_name(bind)
			var bone := skeleton.find_bone(label) if label else node.skin.get_bind_bone(bind)
			matrices.append(skeleton.global_transform * skeleton.get_bone_global_pose(bone) * node.skin.get_bind_pose(bind))
		for surface in node.mesh.get_surface_count():
			var arrays := node.mesh.surface_get_arrays(surface)
			var points: PackedVector3Array = arrays[Mesh.ARRAY_VERTEX]
			var rows := PackedVector3Array()
			for vertex in points.size():
				var point := Vector3.ZERO
				var normal := Vector3.ZERO
				var total := 0.0
				for at in range(4 * vertex, 4 * vertex + 4):
					var matrix := matrices[arrays[Mesh.ARRAY_BONES][at]]
					var weight: float = arrays[Mesh.ARRAY_WEIGHTS][at]
					point += weight * (matrix * points[vertex])
					normal += weight * (matrix.basis * arrays[Mesh.ARRAY_NORMAL][vertex])
					total += weight
				rows.append_array([points[vertex], point / total, normal.normalized()])
			file.store_buffer(rows.to_byte_array())
			meshes.append([node.name, points.size()])
	return meshes


func _mesh_for(character: int, entry: Dictionary) -> ArrayMesh:
	var list: Image = people._data.table(PackedFloat32Array([1, character]).to_byte_array(), Image.FORMAT_RF)
	var uniforms := {"batch": 0, "states": people._states.texture, "clock": people._states.clock}
	return people._surfaces.instanced_mesh(entry, 0, uniforms.merged({"listed": ImageTexture.create_from_image(list)}))


func _stage(arrays: Array, material: ShaderMaterial) -> void:
	if not _slots:
		_screen = SubViewport.new()
		_screen.own_world_3d = true
		_screen.render_target_update_mode = SubViewport.UPDATE_ALWAYS
		_screen.add_child(Camera3D.new())
		root.add_child(_screen)
		_screen.get_camera_3d().projection = Camera3D.PROJECTION_ORTHOGONAL
	arrays[Mesh.ARRAY_INDEX] = null
	var mesh := ArrayMesh.new()
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_POINTS, arrays, [], {}, people._surfaces.LINKS | people._surfaces.INFLUENCES)
	material.shader = _with_hook()
	material.set_shader_parameter("first_slot", _slots)
	_slots += arrays[Mesh.ARRAY_VERTEX].size()
	var node := MultiMeshInstance3D.new()
	node.material_override = material
	node.multimesh = MultiMesh.new()
	node.multimesh.transform_format = MultiMesh.TRANSFORM_3D
	node.multimesh.mesh = mesh
	node.multimesh.instance_count = 1
	node.multimesh.set_instance_transform(0, Transform3D.IDENTITY)
	node.multimesh.custom_aabb = AABB(Vector3.ONE * -1e3, Vector3.ONE * 2e3)
	_screen.add_child(node)


## The crowd's shader with its whole vertex function, after which the result is put on the screen as bits.
func _with_hook() -> Shader:
	var folder: String = people.get_script().resource_path.get_base_dir()
	if folder not in _hooked:
		var code := FileAccess.get_file_as_string(folder + "/character.gdshaderinc")
		code = code.left(code.find("}\n\nvoid fragment()")).replace('#include "', '#include "%s/' % folder)
		var top := "shader_type spatial;\nrender_mode unshaded;\nuniform int first_slot;\nvarying flat uvec3 bits;\n"
		_hooked[folder] = Shader.new()
		_hooked[folder].code = top + code + HOOK
	return _hooked[folder]
