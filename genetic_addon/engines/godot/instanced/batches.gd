@tool
extends Node3D
## Draws a crowd with one MultiMesh for each level of each mesh. Their instances are all at the origin, and
## find their characters in a list that is made from the cells in view. Written by Genetic Characters.

const Cells := preload("cells.gd")
const Data := preload("data.gd")
const States := preload("states.gd")
const Surfaces := preload("surfaces.gd")
## The list is made again after so many seconds, or once the camera has turned by so many radians or moved
## by this share of a character's reach. It covers enough beyond the view for that, and for long shadows.
const STALE_SECONDS := 0.25
const STALE_TURN := 0.06
const STALE_MOVE := 0.3
const SHADOW_REACH := 1.0
## In cells nearer than this level, each character gets a level of its own.
const BY_CELL_LEVEL := 2
## The distances of the levels are for a camera with this vertical field of view.
const USUAL_VIEW := 70.0

## How many characters each level has in the present list.
var counts := PackedInt32Array()

var _data: Data
var _states: States
var _cells: Cells
var _surfaces: Surfaces
var _listed := ImageTexture.create_from_image(Data.table(PackedByteArray(), Image.FORMAT_RF))
var _batches: Dictionary[int, MultiMeshInstance3D] = {}
var _age := INF
var _view: Transform3D
var _lens: Projection


func _init(data: Data, states: States, cells: Cells, surfaces: Surfaces) -> void:
	_data = data
	_states = states
	_cells = cells
	_surfaces = surfaces


func mark_stale() -> void:
	_age = INF


func refresh(camera: Camera3D, seconds: float, detail: float, most_shadows: int) -> void:
	var view := global_transform.affine_inverse() * camera.get_camera_transform()
	var turn := view.basis.get_rotation_quaternion().angle_to(_view.basis.get_rotation_quaternion())
	var moved: bool = view.origin.distance_to(_view.origin) > STALE_MOVE * _data.index.radius
	_age += seconds
	if _age > STALE_SECONDS or moved or turn > STALE_TURN or camera.get_camera_projection() != _lens:
		_age = 0.0
		_view = view
		_lens = camera.get_camera_projection()
		_list(camera, detail, most_shadows)


func _list(camera: Camera3D, detail: float, most_shadows: int) -> void:
	var meshes: int = _data.index.meshes.size()
	var starts := _level_starts(camera, detail)
	var lists: Array[PackedFloat32Array] = []
	for batch in starts.size() * meshes:
		lists.append(PackedFloat32Array())
	var boxes: Dictionary[int, AABB] = {}
	counts.resize(starts.size())
	counts.fill(0)
	var planes: Array = camera.get_frustum().map(func(plane: Plane): return global_transform.affine_inverse() * plane)
	var margin: float = _cells.margin + (STALE_MOVE + SHADOW_REACH) * _data.index.radius
	var eye := _view.origin
	for cell: Cells.Cell in _cells.cells.values():
		var box := cell.box
		if not _is_in_view(planes, box.get_center(), 0.5 * box.size.length() + margin):
			continue
		var level := starts.bsearch(eye.distance_to(eye.clamp(box.position, box.end)), false) - 1
		if level > BY_CELL_LEVEL:
			counts[level] += cell.members.size()
			boxes[level] = boxes[level].merge(box) if level in boxes else box
			for mesh in meshes:
				lists[level * meshes + mesh].append_array(cell.wearers[mesh])
			continue
		for character in cell.members:
			var at := Data.xyz(_states.place(character))
			if _is_in_view(planes, at, margin):
				level = starts.bsearch(eye.distance_to(at), false) - 1
				counts[level] += 1
				boxes[level] = boxes[level].expand(at) if level in boxes else AABB(at, Vector3.ZERO)
				for mesh in _cells.outfits[_data.worn[character]]:
					lists[level * meshes + mesh].append(character)

	var listed := PackedFloat32Array()
	listed.resize(lists.size())
	var nearer := 0
	for level in starts.size():
		nearer += counts[level]
		for batch in range(level * meshes, (level + 1) * meshes):
			listed[batch] = listed.size()
			listed.append_array(lists[batch])
			_show(batch, lists[batch].size(), boxes.get(level, AABB()).grow(_cells.margin), nearer <= most_shadows)
	var image := Data.table(listed.to_byte_array(), Image.FORMAT_RF, _listed.get_height())
	if image.get_height() == _listed.get_height():
		_listed.update(image)
	else:
		_listed.set_image(image)


## The distance at which each level begins. With an orthogonal camera, all are at one level.
func _level_starts(camera: Camera3D, detail: float) -> PackedFloat32Array:
	var zoom := detail * _lens.y.y * tan(deg_to_rad(0.5 * USUAL_VIEW))
	var starts := PackedFloat32Array()
	for distance: float in _data.index.distances:
		if camera.projection == Camera3D.PROJECTION_ORTHOGONAL:
			starts.append(0.0 if distance * zoom < 1.0 else INF)
		else:
			starts.append(distance * zoom)
	return starts


func _is_in_view(planes: Array, centre: Vector3, radius: float) -> bool:
	var reach := radius + STALE_TURN * centre.distance_to(_view.origin)
	for plane: Plane in planes:
		if plane.distance_to(centre) > reach:
			return false
	return true


func _show(batch: int, count: int, box: AABB, has_shadows: bool) -> void:
	if batch not in _batches:
		var level: int = batch / _data.index.meshes.size()
		var mesh: Dictionary = _data.index.meshes[batch % _data.index.meshes.size()]
		if not count or mesh.levels[level].is_empty():
			return
		_batches[batch] = _new_batch(batch, mesh, level)
	var node := _batches[batch]
	node.visible = count > 0
	if count > node.multimesh.instance_count:
		var transforms := PackedFloat32Array([1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0])
		while transforms.size() < 12 * count:
			transforms += transforms
		node.multimesh.instance_count = transforms.size() / 12
		node.multimesh.buffer = transforms
	if count:
		node.multimesh.visible_instance_count = count
		node.multimesh.custom_aabb = box
		node.cast_shadow = int(has_shadows) as GeometryInstance3D.ShadowCastingSetting


func _new_batch(batch: int, mesh: Dictionary, level: int) -> MultiMeshInstance3D:
	var uniforms := {"listed": _listed, "batch": batch, "states": _states.texture, "clock": _states.clock}
	var node := MultiMeshInstance3D.new()
	node.name = "%s %d" % [mesh.name.validate_node_name(), batch]
	node.gi_mode = GeometryInstance3D.GI_MODE_DISABLED
	node.multimesh = MultiMesh.new()
	node.multimesh.transform_format = MultiMesh.TRANSFORM_3D
	node.multimesh.custom_aabb = AABB(Vector3.ZERO, Vector3.ONE)  # Or Godot would measure every instance.
	node.multimesh.mesh = _surfaces.instanced_mesh(mesh, level, uniforms)
	add_child(node)
	return node
