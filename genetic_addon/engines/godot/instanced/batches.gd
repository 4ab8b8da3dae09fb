@tool
extends Node3D
## Draws a crowd with one MultiMesh for each level of each mesh. Their instances are all at the origin, and
## find their characters in a list that is made from the cells in view. Written by Genetic Characters.

const Cells := preload("cells.gd")
const Data := preload("data.gd")
const States := preload("states.gd")
const Surfaces := preload("surfaces.gd")
## The list is made again after so many seconds, or once the camera has turned by so many radians or moved
## by this share of a character's reach. It covers enough beyond the view for that.
const STALE_SECONDS := 0.25
const STALE_TURN := 0.06
const STALE_MOVE := 0.2
## How far a body and its shadow extend from its middle, in shares of its reach.
const BODY_REACH := 0.6
const SHADOW_REACH := 1.4
## A proxy that casts a shadow is shrunk by this share of its reach, or it would shade the finer level in it.
const SHADOW_INSET := 0.008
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
	var levels := starts.size()
	# For each level and mesh, those in view; and then those outside it whose shadows may fall into it.
	var lists := _empty_lists(2 * levels * meshes)
	var boxes: Dictionary[int, AABB] = {}
	counts.resize(levels)
	counts.fill(0)
	var planes: Array = camera.get_frustum().map(func(plane: Plane): return global_transform.affine_inverse() * plane)
	var reach := _cells.reach
	var slack := STALE_MOVE * reach + _cells.fastest * STALE_SECONDS
	var eye := _view.origin
	for cell: Cells.Cell in _cells.cells.values():
		var box := cell.box
		if _outside(planes, box.get_center()) > 0.5 * box.size.length() + _cells.margin + slack:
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
			var beyond := (_outside(planes, at + Vector3.UP * 0.5 * reach) - slack) / reach
			if beyond < SHADOW_REACH:
				level = starts.bsearch(eye.distance_to(at), false) - 1
				counts[level] += int(beyond < BODY_REACH)
				boxes[level] = boxes[level].expand(at) if level in boxes else AABB(at, Vector3.ZERO)
				var first := (level if beyond < BODY_REACH else levels + level) * meshes
				for mesh in _cells.outfits[_data.worn[character]]:
					lists[first + mesh].append(character)

	var shadows := _empty_lists(levels * meshes)
	var nearer := 0
	for level in levels:
		nearer += counts[level]
		if level in boxes and nearer <= most_shadows and most_shadows:
			var coarser := _shadow_level(level)
			boxes[levels + coarser] = boxes[level].merge(boxes.get(levels + coarser, boxes[level]))
			for mesh in meshes:
				shadows[coarser * meshes + mesh].append_array(lists[level * meshes + mesh] + lists[(levels + level) * meshes + mesh])
	_upload(lists.slice(0, levels * meshes) + shadows, boxes)


## The level that casts the shadows of this one. A sun draws them up to four times, so it is a coarser one.
func _shadow_level(level: int) -> int:
	var first_proxy: int = _data.index.first_proxy
	var last: int = _data.index.distances.size() - 1
	return first_proxy - 1 if level == 0 else mini(first_proxy, last) if level < first_proxy else last


## Hands each batch its characters. The batches of the shadows come after those that are seen.
func _upload(lists: Array, boxes: Dictionary[int, AABB]) -> void:
	var listed := PackedFloat32Array()
	listed.resize(lists.size())
	for batch in lists.size():
		listed[batch] = listed.size()
		listed.append_array(lists[batch])
		_show(batch, lists[batch].size(), boxes.get(batch / _data.index.meshes.size(), AABB()).grow(_cells.margin))
	var image := Data.table(listed.to_byte_array(), Image.FORMAT_RF, _listed.get_height())
	if image.get_height() == _listed.get_height():
		_listed.update(image)
	else:
		_listed.set_image(image)


func _empty_lists(count: int) -> Array[PackedFloat32Array]:
	var lists: Array[PackedFloat32Array] = []
	for list in count:
		lists.append(PackedFloat32Array())
	return lists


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


## How far a point is outside of the view, however the camera turns before the next list is made.
func _outside(planes: Array, point: Vector3) -> float:
	var furthest := -INF
	for plane: Plane in planes:
		furthest = maxf(furthest, plane.distance_to(point))
	return furthest - STALE_TURN * point.distance_to(_view.origin)


func _show(batch: int, count: int, box: AABB) -> void:
	if batch not in _batches:
		var row: int = batch / _data.index.meshes.size()
		var level: int = row % _data.index.distances.size()
		var mesh: Dictionary = _data.index.meshes[batch % _data.index.meshes.size()]
		if not count or mesh.levels[level].is_empty():
			return
		_batches[batch] = _new_batch(batch, mesh, level, row != level)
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


func _new_batch(batch: int, mesh: Dictionary, level: int, is_shadow: bool) -> MultiMeshInstance3D:
	var uniforms := {"listed": _listed, "batch": batch, "states": _states.texture, "clock": _states.clock}
	uniforms.inset = SHADOW_INSET * _data.index.radius * float(is_shadow and level >= _data.index.first_proxy)
	var node := MultiMeshInstance3D.new()
	node.cast_shadow = node.SHADOW_CASTING_SETTING_SHADOWS_ONLY if is_shadow else node.SHADOW_CASTING_SETTING_OFF
	node.name = "%s %d" % [mesh.name.validate_node_name(), batch]
	node.gi_mode = GeometryInstance3D.GI_MODE_DISABLED
	node.multimesh = MultiMesh.new()
	node.multimesh.transform_format = MultiMesh.TRANSFORM_3D
	node.multimesh.custom_aabb = AABB(Vector3.ZERO, Vector3.ONE)  # Or Godot would measure every instance.
	node.multimesh.mesh = _surfaces.instanced_mesh(mesh, level, uniforms)
	add_child(node)
	return node
