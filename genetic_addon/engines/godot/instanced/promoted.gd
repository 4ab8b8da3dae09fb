extends Node3D
## One character of an instanced crowd as an ordinary skinned one, with its own meshes, blend shapes,
## skeleton and player. Written by Genetic Characters.

## It is about to be freed.
signal freeing

const Data := preload("data.gd")
const States := preload("states.gd")
const Surfaces := preload("surfaces.gd")

## Its number in the crowd.
var character: int
## Whether its clip's travel moves this node. Turn it off where your own code moves the character.
var travels := true
var blend_time := 0.25
## How quickly its time passes. The crowd sets this to its own `speed`.
var crowd_speed := 1.0
## The clip to play. Setting it cross-fades.
var take: String:
	get:
		return player.assigned_animation
	set(value):
		_play(value, blend_time)
var skeleton := Skeleton3D.new()
var player := AnimationPlayer.new()

var _data: Data
var _rests: Array[Quaternion] = []
var _last_place: Transform3D
var _velocity := Vector3.ZERO
var _fade_left := 0.0
# The pose of a character that was promoted between two clips, which fades out as they would have.
var _fading_from: Array[Quaternion] = []
var _fading_root: Vector3
var _fading_share := 1.0


func _init(data: Data, surfaces: Surfaces, states: States, number: int) -> void:
	_data = data
	character = number
	transform = states.transform(character)
	_add_skeleton()
	var shapes := {}
	for mesh: int in data.index.outfits[data.worn[character]]:
		var entry: Dictionary = data.index.meshes[mesh]
		if entry.basis not in shapes:
			shapes[entry.basis] = _shape(data.index.bases[entry.basis])
		_add_mesh(entry, surfaces, shapes[entry.basis])
	player.name = "AnimationPlayer"
	player.callback_mode_process = AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_MANUAL
	player.add_animation_library("", AnimationLibrary.new())
	for clip in data.index.clips.size():
		player.get_animation_library("").add_animation(data.index.clips[clip].name, _animation(clip))
	add_child(player)


## Goes on from the state that the character has in the crowd. Call it once the node is in the tree.
func take_over(states: States) -> void:
	var now := states.playing(character)
	var clip: Dictionary = _data.index.clips[int(now.x)]
	travels = states.speed(character) > 0.0 or states.travel > 0.0 and not clip.gait
	player.speed_scale = now.z / _data.rate(character, int(now.x))
	_play(clip.name, 0.0)
	player.seek(now.y * clip.seconds, true)
	_fade_left = states.fade_left(character)
	for joint in _rests.size() if _fade_left else 0:
		_fading_from.append(_local(joint, states.rotation(character, joint)))
	_fading_root = states.body_move(character)
	_blend_from_crowd(1.0)


## The clip's number, its phase, and its laps a second.
func playing() -> Vector3:
	var clip := _clip_number(player.assigned_animation)
	var seconds: float = _data.index.clips[clip].seconds
	return Vector3(clip, player.current_animation_position / seconds, player.get_playing_speed() / seconds)


## For each joint, what carries the rest shape to where it now is in the space of the crowd.
func skinning(crowd: Node3D) -> Array[Transform3D]:
	var result: Array[Transform3D] = []
	var place := crowd.global_transform.affine_inverse() * skeleton.global_transform
	for joint in _rests.size():
		result.append(place * skeleton.get_bone_global_pose(joint) * skeleton.get_bone_global_rest(joint).inverse())
	return result


## Its global transform, or the last that it had in the tree.
func place() -> Transform3D:
	return global_transform if is_inside_tree() else _last_place


func _notification(what: int) -> void:
	if what == NOTIFICATION_EXIT_TREE:
		_last_place = global_transform
	elif what == NOTIFICATION_PREDELETE:
		freeing.emit()


func _process(delta: float) -> void:
	advance(delta * crowd_speed)


## Plays and travels on by so many seconds, or back.
func advance(delta: float) -> void:
	if not player.is_playing():
		return
	player.advance(delta)
	var share := minf(absf(delta) / _fade_left, 1.0) if _fade_left > 0.0 else 1.0
	_fade_left -= absf(delta)
	_fading_share *= 1.0 - share
	_blend_from_crowd(_fading_share)
	var now := playing()
	_velocity = _velocity.lerp(_data.travel(character, int(now.x)) * now.z, share)
	if travels:
		position += basis * _velocity * delta


func _blend_from_crowd(share: float) -> void:
	if share > 0.0 and _fading_from:
		skeleton.set_bone_pose_position(0, skeleton.get_bone_pose_position(0).lerp(_fading_root, share))
		for joint in _rests.size():
			skeleton.set_bone_pose_rotation(joint, skeleton.get_bone_pose_rotation(joint).slerp(_fading_from[joint], share))


func _play(clip: String, fade: float) -> void:
	var number := _clip_number(clip)
	if number < 0:
		push_warning("%s has no clip '%s'. It has: %s." % [name, clip, ", ".join(player.get_animation_list())])
		return
	_fade_left = fade
	player.play(clip, fade, _data.rate(character, number) * _data.index.clips[number].seconds)


func _clip_number(clip: String) -> int:
	return _data.index.clips.find_custom(func(one: Dictionary) -> bool: return one.name == clip)


func _add_skeleton() -> void:
	skeleton.name = "Skeleton3D"
	var places: Array[Transform3D] = []
	for joint in _data.index.joints.size():
		var entry: Dictionary = _data.index.joints[joint]
		_rests.append(Data.quaternion(entry.rest))
		places.append(Transform3D(Basis(_rests[joint]), _data.head(character, joint)))
		skeleton.add_bone(entry.name.replace(":", "_").replace("/", "_"))
		skeleton.set_bone_parent(joint, entry.parent)
		skeleton.set_bone_rest(joint, places[entry.parent].inverse() * places[joint] if joint else places[0])
	skeleton.reset_bone_poses()
	add_child(skeleton)


## The pose of a bone, given its rotation from rest in the character's axes.
func _local(joint: int, turn: Quaternion) -> Quaternion:
	var parent := skeleton.get_bone_parent(joint)
	return (_rests[parent].inverse() if joint else Quaternion.IDENTITY) * turn * _rests[joint]


func _animation(clip: int) -> Animation:
	var entry: Dictionary = _data.index.clips[clip]
	var last := _data.frame_count(clip) - 1
	# All characters share the rotations, so they are keyed once and kept with the clip.
	if "animation" not in entry:
		entry.animation = Animation.new()
		entry.animation.length = entry.seconds
		entry.animation.loop_mode = Animation.LOOP_LINEAR
		for joint in _rests.size():
			var track := _add_track(entry.animation, Animation.TYPE_ROTATION_3D, joint)
			for frame in last:
				var turn := _data.rotation(clip, float(frame) / last, joint)
				entry.animation.rotation_track_insert_key(track, entry.seconds * frame / last, _local(joint, turn))
	var animation: Animation = entry.animation.duplicate()
	var root := _add_track(animation, Animation.TYPE_POSITION_3D, 0)
	for frame in last:
		animation.position_track_insert_key(root, entry.seconds * frame / last, _data.move(character, clip, float(frame) / last))
	return animation


func _add_track(animation: Animation, type: Animation.TrackType, joint: int) -> int:
	var track := animation.add_track(type)
	animation.track_set_path(track, "%s:%s" % [skeleton.name, skeleton.get_bone_name(joint)])
	return track


## For each point of a basis, how this character's position and normal differ from the mean.
func _shape(entry: Dictionary) -> PackedVector3Array:
	# Unpacking a basis takes longer than adding it up, so it is kept for the next character.
	if "moves" not in entry:
		var image := Data.table(_data.bytes(entry.texels), Image.FORMAT_RGBH)
		image.convert(Image.FORMAT_RGBAF)
		entry.moves = image.get_data().to_vector4_array()
	var moves: PackedVector4Array = entry.moves
	var amounts := PackedVector4Array()
	for texel in int(entry.texels.shape[1]) / 4:
		amounts.append(_data.record(character, int(entry.record) + texel))
	var result := PackedVector3Array()
	var at := 0
	for point in int(entry.texels.shape[0]):
		var offset := Vector4.ZERO
		var turn := Vector4.ZERO
		for amount in amounts:
			offset += Projection(moves[at], moves[at + 2], moves[at + 4], moves[at + 6]) * amount
			turn += Projection(moves[at + 1], moves[at + 3], moves[at + 5], moves[at + 7]) * amount
			at += 8
		result.append(Vector3(offset.x, offset.y, offset.z))
		result.append(Vector3(turn.x, turn.y, turn.z))
	return result


func _add_mesh(entry: Dictionary, surfaces: Surfaces, shape: PackedVector3Array) -> void:
	var mesh := ArrayMesh.new()
	var expressions := {}
	for surface: Dictionary in entry.levels[0]:
		expressions.merge(surface.get("expressions", {}))
	mesh.blend_shape_mode = Mesh.BLEND_SHAPE_MODE_NORMALIZED
	for expression: String in expressions:
		mesh.add_blend_shape(expression)
	for surface: Dictionary in entry.levels[0]:
		var arrays := surfaces.arrays(surface)
		var points: PackedVector3Array = arrays[Mesh.ARRAY_VERTEX]
		var normals: PackedVector3Array = arrays[Mesh.ARRAY_NORMAL]
		var links: PackedFloat32Array = arrays[Mesh.ARRAY_CUSTOM0]
		for vertex in points.size():
			var row := 2 * int(links[3 * vertex])
			points[vertex] += shape[row]
			normals[vertex] = (normals[vertex] + shape[row + 1]).normalized()
		arrays[Mesh.ARRAY_BONES] = PackedInt32Array(Array(_data.bytes(surface.joints).to_float32_array()))
		arrays[Mesh.ARRAY_WEIGHTS] = _data.bytes(surface.weights).to_float32_array()
		var targets := expressions.keys().map(func(key): return _target(arrays, surface.get("expressions", {}).get(key, {})))
		mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays, targets, {}, Surfaces.LINKS)
		mesh.surface_set_material(mesh.get_surface_count() - 1, surfaces.material(surface, 0, {"character": character}))
	var node := MeshInstance3D.new()
	node.name = entry.name.validate_node_name()
	node.mesh = mesh
	node.skin = skeleton.create_skin_from_rest_transforms()
	node.skeleton = ^".."
	skeleton.add_child(node, true)


## The arrays of one blend shape. An expression is as large as the character's head makes it.
func _target(arrays: Array, expression: Dictionary) -> Array:
	var points: PackedVector3Array = arrays[Mesh.ARRAY_VERTEX].duplicate()
	if expression:
		var moved := _data.bytes(expression.vertices).to_int32_array()
		var offsets := _data.bytes(expression.offsets).to_vector3_array()
		var size := _data.record(character, 0).w
		for row in moved.size():
			points[moved[row]] += size * offsets[row]
	var target := []
	target.resize(Mesh.ARRAY_MAX)
	target[Mesh.ARRAY_VERTEX] = points
	target[Mesh.ARRAY_NORMAL] = arrays[Mesh.ARRAY_NORMAL]
	return target
