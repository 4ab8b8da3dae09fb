@tool
extends Node3D
## Thousands of different characters, drawn from a few shared meshes. A character is known by its number,
## from 0 to `count` - 1, and transforms and rays are in global space. With any other number, a function warns
## and does nothing. Written by Genetic Characters.

const Batches := preload("batches.gd")
const Cells := preload("cells.gd")
const Data := preload("data.gd")
const Promoted := preload("promoted.gd")
const Species := preload("../species.gd")
const States := preload("states.gd")
const Surfaces := preload("surfaces.gd")
const Tracks := preload("tracks.gd")

## The folder with index.json. If it is empty, the one that was exported with this script is used.
@export_dir var folder := ""
## Whether clips move the characters over the ground. In the editor they do so only in a simulation.
@export var travels := true
## How quickly the crowd's time passes, for promoted characters too. 0 stops it.
@export var speed := 1.0:
	set(value):
		speed = value
		for node: Promoted in _promoted.values():
			node.crowd_speed = speed
## A factor on the distances at which the levels of detail change.
@export_range(0.05, 4.0, 0.05, "or_greater") var detail := 1.0
## Levels cast shadows, from the nearest on, as long as they have no more characters than this in all.
@export var most_shadows := 1500
## The camera for which cells are culled and levels chosen. If it is empty, the viewport's is used.
@export var camera: Camera3D
@export_group("Simulation")
@export var props: PackedScene
@export var prop_materials: Species

## How many characters there are.
var count := 0
## The names of the clips.
var clips := PackedStringArray()
## The seconds that have passed. Set it to go to another moment. A simulation starts again at its end.
var time := 0.0:
	set(value):
		for node: Promoted in _promoted.values():
			node.advance(value - _states.time)
		if count:
			_go_to(value)
	get:
		return _states.time if count else 0.0

var _data: Data
var _states: States
var _cells: Cells
var _surfaces: Surfaces
var _batches: Batches
var _tracks: Tracks
var _hidden: Dictionary[int, bool] = {}
var _promoted: Dictionary[int, Promoted] = {}


func _ready() -> void:
	_data = Data.new(folder if folder else get_script().resource_path.path_join("../../../instanced").simplify_path())
	set_process(not _data.index.is_empty())
	if _data.index.is_empty():
		return
	count = _data.index.count
	clips = PackedStringArray(_data.index.clips.map(func(clip: Dictionary): return clip.name))
	process_priority = 1  # After the scripts that move the camera and the characters.
	_states = States.new(_data)
	_cells = Cells.new(_data, _states)
	_surfaces = Surfaces.new(_data)
	_batches = Batches.new(_data, _states, _cells, _surfaces)
	add_child(_batches, false, INTERNAL_MODE_BACK)
	if "tracks" in _data.index:
		var models: Node3D = props.instantiate() if props else null
		if models and prop_materials:
			prop_materials.finish_materials(models)
		_tracks = Tracks.new(_data, _states, models)
		add_child(_tracks, false, INTERNAL_MODE_BACK)
	_states.travel = float(_tracks != null or travels and not Engine.is_editor_hint())


func _process(delta: float) -> void:
	_go_to(time + delta * speed)
	_states.upload()
	var viewer := _viewer()
	if viewer:
		_batches.refresh(viewer, absf(delta * speed) if speed else delta, detail, most_shadows)
	if viewer and _tracks:
		_tracks.show_props(to_local(viewer.global_position), func(character): return not is_hidden(character))


## The number of the character with this id, or of the first with this name; or -1.
func find(id_or_name: String) -> int:
	var found := find_all(id_or_name)
	return found[0] if found else -1


## The numbers of all characters with this name, in order. Ids are unique, but names repeat in a large crowd.
func find_all(id_or_name: String) -> PackedInt32Array:
	return _data.find_all(id_or_name) if count else PackedInt32Array()


## Its id, name, sex, age, and height in metres.
func get_person(character: int) -> Dictionary:
	if not _has(character):
		return {}
	return _identity(character).merged({"age": _data.people().ages[character], "height": get_height(character)})


func get_height(character: int) -> float:
	return _data.record(character, 0).z if _has(character) else 0.0


## The id, name and sex of each parent, and as `character` its number, or -1 if it is not in the crowd.
func get_parents(character: int) -> Array:
	return _data.people().parents[character].map(_identity) if _has(character) else []


## Its genes by name: numbers, colours, the names of options, and true or false.
func get_genes(character: int) -> Dictionary:
	return _data.genes(character) if _has(character) else {}


func get_character_transform(character: int) -> Transform3D:
	if not _has(character):
		return Transform3D.IDENTITY
	if _is_promoted(character):
		return _promoted[character].place()
	return global_transform * _states.transform(character)


## Moves a character. It stays upright, and takes the transform's heading and size.
func set_character_transform(character: int, to: Transform3D) -> void:
	if not _has(character):
		return
	if _is_promoted(character):
		_promoted[character].global_transform = to
	_release(character)
	_states.move(character, global_transform.affine_inverse() * to)
	_cells.follow(character)


## Where a bone is, with the axes that a promoted character's skeleton gives it.
func get_bone_transform(character: int, bone: String) -> Transform3D:
	if not _has(character):
		return Transform3D.IDENTITY
	var joint: int = _data.index.joints.find_custom(func(one: Dictionary) -> bool: return one.name == bone)
	if joint < 0:
		push_warning("The crowd has no bone '%s'." % bone)
		return get_character_transform(character)
	if _is_promoted(character):
		return _promoted[character].skeleton.global_transform * _promoted[character].skeleton.get_bone_global_pose(joint)
	var rest := Transform3D(Basis(Data.quaternion(_data.index.joints[joint].rest)))
	return get_character_transform(character) * _states.joint_transform(character, joint) * rest


func get_clip(character: int) -> String:
	if not _has(character):
		return ""
	return _promoted[character].take if _is_promoted(character) else clips[int(_states.playing(character).x)]


## Cross-fades to a clip. `pace` is a factor on the character's own, and `moves` says if the clip's travel
## carries it along. A clip that is playing already goes on from where it is, as one gait does from another.
func play(character: int, clip: String, fade := 0.25, pace := 1.0, moves := true) -> void:
	if not _has(character):
		return
	var number := clips.find(clip)
	if number < 0:
		push_warning("The crowd has no clip '%s'. It has: %s." % [clip, ", ".join(clips)])
	elif _is_promoted(character):
		var node: Promoted = _promoted[character]
		node.blend_time = fade
		node.travels = moves
		node.player.speed_scale = pace
		node.take = clip
	else:
		var now := _states.playing(character)
		var goes_on: bool = number == now.x or _data.index.clips[number].gait and _data.index.clips[int(now.x)].gait
		_release(character)
		_states.play(character, number, now.y if goes_on else 0.0, pace * _data.rate(character, number), fade, moves)
		_cells.follow(character)


func is_hidden(character: int) -> bool:
	return _has(character) and character in _hidden


func set_hidden(character: int, hidden: bool) -> void:
	if not _has(character):
		return
	if hidden:
		_hidden[character] = true
	else:
		_hidden.erase(character)
	if _is_promoted(character):
		_promoted[character].visible = not hidden
	_show_instance(character)


## The first character that a ray hits, or -1. It is tested against a box around each bone, as posed.
func pick(from: Vector3, direction: Vector3) -> int:
	if not count:
		return -1
	var start := to_local(from)
	var way := (global_basis.inverse() * direction).normalized()
	var candidates: Array[Vector2] = []
	for cell: Cells.Cell in _cells.cells.values():
		for character in cell.members if cell.box.grow(_cells.margin).intersects_ray(start, way) != null else []:
			var height := get_height(character)
			var middle := _states.transform(character) * (Vector3.UP * 0.5 * height) - start
			if middle.dot(way) > -_cells.margin and middle.cross(way).length() < _cells.margin:
				candidates.append(Vector2(middle.dot(way), character))
	candidates.sort()
	var nearest := Vector2(INF, -1)
	for character: int in _promoted:
		if _promoted[character].is_inside_tree() and not is_hidden(character):
			var distance := _data.hit(character, _promoted[character].skinning(self), start, way)
			nearest = Vector2(distance, character) if distance < nearest.x else nearest
	for candidate in candidates:
		if candidate.x > nearest.x + _cells.margin:
			break
		var distance := _data.hit(int(candidate.y), _states.skinning(int(candidate.y)), start, way)
		if distance < nearest.x:
			nearest = Vector2(distance, candidate.y)
	return int(nearest.y)


## Replaces an instance by an ordinary skinned character in the same pose, and returns it. Freeing it demotes it.
func promote(character: int) -> Promoted:
	if not _has(character):
		return null
	if not _is_promoted(character):
		var node := Promoted.new(_data, _surfaces, _states, character)
		node.name = get_person(character).name.validate_node_name()
		node.visible = not is_hidden(character)
		node.crowd_speed = speed
		node.freeing.connect(_take_back.bind(character))
		add_child(node, true)
		node.take_over(_states)
		_promoted[character] = node
		_release(character)
		_show_instance(character)
	return _promoted[character]


## Makes a promoted character an instance again, where it now is and with the clip that it now plays.
func demote(character: int) -> void:
	if _has(character) and _is_promoted(character):
		var node := _promoted[character]
		_take_back(character)
		node.hide()
		node.queue_free()


func _take_back(character: int) -> void:
	var node := _promoted[character]
	node.freeing.disconnect(_take_back)
	_promoted.erase(character)
	if not is_instance_valid(_batches):  # The whole crowd is being freed.
		return
	var now := node.playing()
	_states.move(character, global_transform.affine_inverse() * node.place() if is_inside_tree() else node.transform)
	_states.play(character, int(now.x), now.y, now.z, 0.0, node.travels)
	_show_instance(character)


## Whether a number is a character's. It warns if not, since an index of -1 would reach the last one.
func _has(character: int) -> bool:
	if character >= 0 and character < count:
		return true
	push_warning("The crowd of %d has no character %d. Check for -1 after `pick` and `find`." % [count, character])
	return false


func _is_promoted(character: int) -> bool:
	return character in _promoted


func _show_instance(character: int) -> void:
	_cells.set_shown(character, character not in _hidden and character not in _promoted)
	_batches.mark_stale()


## From now on, a simulation no longer moves this character.
func _release(character: int) -> void:
	if _tracks:
		_tracks.released[character] = true


func _identity(number: int) -> Dictionary:
	var people := _data.people()
	var character := number if number < count else -1
	return {"character": character, "id": people.ids[number], "name": people.names[number], "sex": people.sexes[number]}


func _go_to(seconds: float) -> void:
	var before := _states.time
	_states.time = fposmod(seconds, _tracks.seconds) if _tracks else seconds
	if _tracks:
		if _states.time < before:
			_tracks.rewind()
		_tracks.catch_up()
	var passed := absf(_states.time - before)
	_cells.follow_some(passed)
	if passed > Batches.STALE_SECONDS:
		_batches.mark_stale()


func _viewer() -> Camera3D:
	if Engine.is_editor_hint():
		return Engine.get_singleton("EditorInterface").get_editor_viewport_3d().get_camera_3d()
	return camera if camera else get_viewport().get_camera_3d()
