@tool
extends Node3D
## One character of a crowd. It plays a take, moves by its root motion, and has its levels of detail.
## In the editor it stays at its placement. Written by Genetic Characters.

const Species := preload("species.gd")
## Seconds in which a take that starts again loses the difference between its two poses.
const SEAM := 0.25
## Seconds in which the body settles to the height that a newly planted foot asks for.
const SETTLING := 0.03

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

# How each bone's pose before the last seam differs from that after it.
var _turns: Array[Quaternion] = []
var _shifts: Array[Vector3] = []
var _since_seam := INF
var _fade_left := 0.0
# Where each planted bone was a frame ago, and how far the body is raised to keep them on the ground.
var _planted := {}
var _lift := 0.0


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
		_planted = {}
		_advance(0.0)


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
		_fade_left = fade
		_since_seam = INF
		_planted = {}
		_advance(0.0)
	else:
		player.stop()
		if take:
			push_warning("%s has no take '%s'. It has: %s." % [name, take, ", ".join(player.get_animation_list())])


## The seconds at which the take that is playing starts again, and those at which it does so.
func _span() -> Vector2:
	# A player that reaches the very end stops.
	var end := player.current_animation_length - 0.001
	var span: Vector2 = _known().get("span", Vector2(0.0, end))
	return span.min(Vector2(end, end)) if repeats else Vector2(0.0, end)


## What the species knows of the take that is playing.
func _known() -> Dictionary:
	return species.takes.get(player.assigned_animation, {})


func _advance(seconds: float) -> void:
	if _since_seam < SEAM:
		skeleton.reset_bone_poses()  # Bones that the take does not key would keep what was added to them.
	player.advance(seconds)
	var speed: float = speeds.get(player.assigned_animation, 0.0) * player.get_playing_speed()
	var step: Vector3 = player.get_root_motion_position() + _known().get("heading", Vector3.ZERO) * speed * seconds
	_settle_root()
	_since_seam += seconds
	_fade_left -= seconds
	if _since_seam < SEAM:
		_close_seam(1.0 - smoothstep(0.0, SEAM, _since_seam))
	step = _by_the_feet(step, seconds)
	if travels and not Engine.is_editor_hint():
		position += basis * Vector3(step.x, 0.0, step.z)


## Root motion takes all of the root's track, but only its travel over the ground goes to the node.
func _settle_root() -> void:
	skeleton.set_bone_pose_position(0, Vector3.UP * player.get_root_motion_position_accumulator().y)
	var animation := player.get_animation(player.assigned_animation)
	if animation.find_track(player.root_motion_track, Animation.TYPE_ROTATION_3D) >= 0:
		skeleton.set_bone_pose_rotation(0, player.get_root_motion_rotation_accumulator())


## The step that keeps the planted feet still, or the take's own while none is planted. A shared clip was
## made for other proportions, so its own step would let them slide, and its height would let them sink.
func _by_the_feet(step: Vector3, seconds: float) -> Vector3:
	var share := player.current_animation_position / player.current_animation_length
	var before := _planted
	var slips: Array[Vector3] = []
	var lift := 0.0
	_planted = {}
	for contact: Dictionary in _known().get("contacts", []) if _fade_left <= 0.0 else []:
		var bone := skeleton.find_bone(contact.bone) if contact.from <= share and share <= contact.to else -1
		if bone >= 0:
			_planted[bone] = skeleton.get_bone_global_pose(bone).origin
			lift += skeleton.get_bone_global_rest(bone).origin.y + contact.height * motion_scale - _planted[bone].y
			if bone in before:
				slips.append(_planted[bone] - before[bone])
	if species.clips:
		_lift = lerpf(lift / maxi(_planted.size(), 1), _lift, exp(-seconds / SETTLING))
		skeleton.set_bone_pose_position(0, skeleton.get_bone_pose_position(0) + Vector3.UP * _lift)
	return -slips.reduce(func(sum, slip): return sum + slip) / slips.size() if slips else step


## Jumps back in the take, and remembers how the pose before the jump differs from the one after it.
func _start_again() -> void:
	var rotations := range(skeleton.get_bone_count()).map(skeleton.get_bone_pose_rotation)
	var positions := range(skeleton.get_bone_count()).map(skeleton.get_bone_pose_position)
	player.seek(_span().x, true)
	_settle_root()
	positions[0] -= Vector3.UP * _lift
	_turns.clear()
	_shifts.clear()
	for bone in rotations.size():
		_turns.append((rotations[bone] * skeleton.get_bone_pose_rotation(bone).inverse()).normalized())
		_shifts.append(positions[bone] - skeleton.get_bone_pose_position(bone))
	_since_seam = 0.0


## Adds a share of that difference to the pose.
func _close_seam(share: float) -> void:
	for bone in _turns.size():
		var turn := Quaternion.IDENTITY.slerp(_turns[bone], share)
		skeleton.set_bone_pose_rotation(bone, turn * skeleton.get_bone_pose_rotation(bone))
		skeleton.set_bone_pose_position(bone, skeleton.get_bone_pose_position(bone) + share * _shifts[bone])
