@tool
extends Node3D
## Plays a simulation: it hands out each recorded state when its time has come, and shows the props of the
## characters near the camera. Written by Genetic Characters.

const Data := preload("data.gd")
const States := preload("states.gd")
## Props are shown up to where this level of detail begins, and in at most so many hands.
const PROP_LEVEL := 3
const MOST_PROPS := 48

var seconds: float
## The characters whom a script has taken over, and who no longer follow their tracks.
var released: Dictionary[int, bool] = {}

var _data: Data
var _states: States
var _first: PackedVector4Array
var _later: PackedVector4Array
var _next := 0
var _holders: Dictionary[int, bool] = {}
# For each prop, its model and the copies of it that have been needed so far.
var _models: Array[Node3D] = []
var _copies: Array[Array] = []


func _init(data: Data, states: States, props: Node3D) -> void:
	_data = data
	_states = states
	seconds = data.index.tracks.seconds
	_first = states.texels.duplicate()
	_later = data.bytes(data.index.tracks.states).to_vector4_array()
	if props and "grip" in data.index:
		props.hide()
		add_child(props)
		for number in data.index.tracks.props.size():
			_models.append(props.find_child("Prop%d" % number))
			_copies.append([])
	rewind()


func rewind() -> void:
	_next = 0
	for first in range(0, _first.size(), States.SIZE):
		_hand_out(_first, first)


func catch_up() -> void:
	while _next < _later.size() and _later[_next + States.PLAYING].w <= _states.time:
		_hand_out(_later, _next)
		_next += States.SIZE


## `is_drawn` says whether a character is shown as an instance.
func show_props(eye: Vector3, is_drawn: Callable) -> void:
	var distances: Array = _data.index.distances
	var reach: float = distances[PROP_LEVEL] if distances.size() > PROP_LEVEL else INF
	var near: Array[Vector2] = []
	for character in _holders if _models else {}:
		var distance := eye.distance_to(Data.xyz(_states.place(character)))
		if distance < reach and character not in released and is_drawn.call(character):
			near.append(Vector2(distance, character))
	near.sort()
	var used := PackedInt32Array()
	used.resize(_models.size())
	for holder: Vector2 in near.slice(0, MOST_PROPS):
		var prop := int(_states.texels[States.SIZE * int(holder.y) + States.MORE].y)
		if used[prop] == _copies[prop].size():
			_copies[prop].append(_models[prop].duplicate())
			add_child(_copies[prop][-1])
		_copies[prop][used[prop]].transform = _grip(int(holder.y))
		used[prop] += 1
	for prop in _copies.size():
		for copy in _copies[prop].size():
			_copies[prop][copy].visible = copy < used[prop]


func _grip(character: int) -> Transform3D:
	var grip: Dictionary = _data.index.grip
	var held := Transform3D(Basis(Data.quaternion(grip.rotation)), Data.vector(grip.offset) * _data.record(character, 0).x)
	return _states.transform(character) * _states.joint_transform(character, grip.joint) * held


func _hand_out(list: PackedVector4Array, first: int) -> void:
	var more := list[first + States.MORE]
	var character := int(more.z)
	if character not in released:
		_states.replace(character, list, first)
		if more.y < 0.0:
			_holders.erase(character)
		else:
			_holders[character] = true
