@tool
extends Node3D
## One character of a crowd. It plays a take, moves by its root motion, and has its levels of detail.
## In the editor it stays at its placement. Written by Genetic Characters.

const Species := preload("species.gd")
## Seconds in which a take that starts again loses the difference between its two poses.
const SEAM := 0.25

@export var species: Species
## The take to play, by its name in crowd.json. Setting it while the game runs cross-fades.
@export var take := "":
	set(value):
		take = value
		if player:
			_play(blend_time)
## Where in the take it begins, from 0 to 1.
@export_range(0.0, 1.0) var phase := 0.0
## Whether the take's travel moves this node. Turn it off where your own code moves the character.
@export var travels := true
## Whether a take that is no loop is played again and again.
@export var repeats := true
@export var blend_time := 0.25
## Its leg length over that of the body which the shared clips were fitted to.
@export var motion_scale := 1.0
## By take name, the metres a second at which a take that plays in place is meant to move.
@export var speeds := {}
## The files of the further levels of detail, finest first.
@export var lods: Array[PackedScene] = []
## Metres from the camera at which the first of them shows. Each next one shows at twice the distance.
@export var lod_distance := 10.0

var player: AnimationPlayer
var skeleton: Skeleton3D

var _turns: Array[Quaternion] = []
var _shifts: Array[Vector3] = []
var _planted := -1
var _since_seam := INF


func _ready() -> void:
	var skeletons := find_children("*", "Skeleton3D")
	if not species or skeletons.is_empty():
		return
	skeleton = skeletons[0]
	skeleton.motion_scale = motion_scale
	_add_lods()
	species.finish_materials(self)
	player = _find_player()
	if player:
		_play(0.0)
	if player and player.is_playing():
		var span := _span()
		player.seek(lerpf(span.x, span.y, phase), true)
		_settle_root()


func _process(delta: float) -> void:
	if not (player and player.is_playing()):
		return
	var animation := player.get_animation(player.current_animation)
	if repeats and animation.loop_mode == Animation.LOOP_NONE and player.get_playing_speed() > 0.0:
		var left := maxf(_span().y - player.current_animation_position, 0.0) / player.get_playing_speed()
		if left <= delta:
			_advance(left)
			_start_again()
			delta -= left
	_advance(delta)


func _find_player() -> AnimationPlayer:
	var found := find_children("*", "AnimationPlayer")
	if found.is_empty() and species.clips.is_empty():
		return null
	var own: AnimationPlayer = AnimationPlayer.new() if found.is_empty() else found[0]
	if found.is_empty():
		own.name = "AnimationPlayer"
		own.add_animation_library("", species.shared_library(get_path_to(skeleton)))
		add_child(own)
	for label in own.get_animation_list():
		if label in species.takes:
			var loops: bool = species.takes[label].loops
			own.get_animation(label).loop_mode = Animation.LOOP_LINEAR if loops else Animation.LOOP_NONE
	own.root_motion_track = NodePath("%s:%s" % [get_path_to(skeleton), skeleton.get_bone_name(0)])
	own.callback_mode_process = AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_MANUAL
	return own


func _add_lods() -> void:
	var levels := [find_children("*", "MeshInstance3D")]
	for file in lods:
		var model := file.instantiate()
		levels.append(model.find_children("*", "MeshInstance3D"))
		for mesh: MeshInstance3D in levels[-1]:
			mesh.owner = null
			mesh.reparent(skeleton, false)
			mesh.skeleton = ^".."
		model.free()
	# Godot measures from the middle of each mesh, so all get one box and change level together.
	var box := AABB()
	for mesh: MeshInstance3D in levels[0]:
		box = box.merge(mesh.get_aabb())
	for level in levels.size() if lods else 0:
		for mesh: MeshInstance3D in levels[level]:
			mesh.custom_aabb = box.grow(0.5 * box.get_longest_axis_size())
			mesh.visibility_range_begin = lod_distance * 2.0 ** (level - 1) if level else 0.0
			mesh.visibility_range_end = lod_distance * 2.0 ** level if level < lods.size() else 0.0


func _play(fade: float) -> void:
	if player.has_animation(take):
		player.play(take, fade)
	else:
		player.stop()
		if take:
			push_warning("%s has no take '%s'. It has: %s." % [name, take, ", ".join(player.get_animation_list())])


## The seconds at which the take that is playing starts again, and those at which it does so.
func _span() -> Vector2:
	# A player that reaches the very end stops.
	var end := player.current_animation_length - 0.001
	var span: Vector2 = species.takes.get(player.current_animation, {}).get("span", Vector2(0.0, end))
	return span.min(Vector2(end, end)) if repeats else Vector2(0.0, end)


func _advance(seconds: float) -> void:
	var playing := player.current_animation
	var heading: Vector3 = species.takes.get(playing, {}).get("heading", Vector3.ZERO)
	var treadmill: Vector3 = heading * speeds.get(playing, 0.0) * player.get_playing_speed() * seconds
	if _since_seam < SEAM:
		skeleton.reset_bone_poses()  # Bones that the take does not key would keep their offsets.
	player.advance(seconds)
	_move(player.get_root_motion_position() + treadmill)
	_settle_root()
	_since_seam += seconds
	if _since_seam < SEAM:
		_close_seam(1.0 - smoothstep(0.0, SEAM, _since_seam))


func _move(step: Vector3) -> void:
	if travels and not Engine.is_editor_hint():
		position += basis * Vector3(step.x, 0.0, step.z)


## Root motion takes all of the root's track, but only its travel over the ground goes to the node.
func _settle_root() -> void:
	skeleton.set_bone_pose_position(0, Vector3.UP * player.get_root_motion_position_accumulator().y)
	var animation := player.get_animation(player.assigned_animation)
	if animation.find_track(player.root_motion_track, Animation.TYPE_ROTATION_3D) >= 0:
		skeleton.set_bone_pose_rotation(0, player.get_root_motion_rotation_accumulator())


## Jumps back in the take, and remembers how the pose before the jump differs from the one after it.
func _start_again() -> void:
	_planted = skeleton.find_bone(species.takes.get(player.current_animation, {}).get("planted", ""))
	var foot := _planted_foot()
	var rotations := range(skeleton.get_bone_count()).map(skeleton.get_bone_pose_rotation)
	var positions := range(skeleton.get_bone_count()).map(skeleton.get_bone_pose_position)
	player.seek(_span().x, true)
	_settle_root()
	_move(foot - _planted_foot())
	_turns.clear()
	_shifts.clear()
	for bone in rotations.size():
		_turns.append(rotations[bone] * skeleton.get_bone_pose_rotation(bone).inverse())
		_shifts.append(positions[bone] - skeleton.get_bone_pose_position(bone))
	_since_seam = 0.0


## Adds a share of that difference to the pose, without moving the foot that is on the ground.
func _close_seam(share: float) -> void:
	var foot := _planted_foot()
	for bone in _turns.size():
		var offset := Quaternion.IDENTITY.slerp(_turns[bone].normalized(), share)
		skeleton.set_bone_pose_rotation(bone, offset * skeleton.get_bone_pose_rotation(bone))
		skeleton.set_bone_pose_position(bone, skeleton.get_bone_pose_position(bone) + share * _shifts[bone])
	skeleton.set_bone_pose_position(0, skeleton.get_bone_pose_position(0) + foot - _planted_foot())


func _planted_foot() -> Vector3:
	return skeleton.get_bone_global_pose(_planted).origin * Vector3(1, 0, 1) if _planted >= 0 else Vector3.ZERO
