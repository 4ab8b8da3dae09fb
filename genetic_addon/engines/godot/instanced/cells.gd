@tool
extends RefCounted
## Keeps the characters in square cells of the ground, so that whole cells can be culled and given a level
## of detail. Written by Genetic Characters.

const Data := preload("data.gd")
const States := preload("states.gd")
## A cell's side is at least so many times a character's reach, and more where there would be too many.
const LEAST_SIDE := 4.0
const MOST_CELLS := 1000
## Each character's cell is checked once in this many seconds.
const ROUND := 1.0


class Cell:
	## The box around its members' places, as they were when they were last checked.
	var box: AABB
	var members := PackedInt32Array()
	## For each mesh, the members who wear it.
	var wearers: Array[PackedFloat32Array] = []


var cells: Dictionary[Vector2i, Cell] = {}
## For each outfit, its meshes.
var outfits: Array[PackedInt32Array] = []
## How far outside of its cell's box any part of a character may be.
var margin: float
## How far the largest character reaches from its place, and the greatest speed that any has had.
var reach: float
var fastest := 0.0

var _data: Data
var _states: States
var _side: float
var _keys: Array[Vector2i] = []
var _shown := PackedByteArray()
var _next := 0.0


func _init(data: Data, states: States) -> void:
	_data = data
	_states = states
	for meshes: Array in data.index.outfits:
		outfits.append(PackedInt32Array(meshes))
	var count: int = data.index.count
	var box := AABB(Data.xyz(states.place(0)), Vector3.ZERO)
	for character in range(0, count, 1 + count / MOST_CELLS):
		box = box.expand(Data.xyz(states.place(character)))
	_side = maxf(LEAST_SIDE * data.index.radius, sqrt(box.size.x * box.size.z / MOST_CELLS))
	_keys.resize(count)
	_shown.resize(count)
	for character in count:
		set_shown(character, true)


func set_shown(character: int, shown: bool) -> void:
	if shown != bool(_shown[character]):
		_shown[character] = int(shown)
		if shown:
			_enter(character, Data.xyz(_states.place(character)))
			follow(character)
		else:
			_leave(character)


## Checks the share of the characters whose turn has come in so many seconds.
func follow_some(seconds: float) -> void:
	var count := _keys.size()
	var until := _next + minf(seconds / ROUND, 1.0) * count
	for turn in range(int(_next), int(until)):
		follow(turn % count)
	_next = fmod(until, count)


## Moves a character into the cell where it now is.
func follow(character: int) -> void:
	if not _shown[character]:
		return
	var at := Data.xyz(_states.place(character))
	if _key(at) != _keys[character]:
		_leave(character)
		_enter(character, at)
	var cell := cells[_keys[character]]
	cell.box = cell.box.expand(at)
	fastest = maxf(fastest, _states.speed(character))
	reach = maxf(reach, _data.index.radius * _states.texels[States.SIZE * character + States.MORE].x)
	margin = reach + fastest * ROUND


func _key(at: Vector3) -> Vector2i:
	return Vector2i(floori(at.x / _side), floori(at.z / _side))


func _enter(character: int, at: Vector3) -> void:
	var key := _key(at)
	if key not in cells:
		cells[key] = Cell.new()
		cells[key].box = AABB(at, Vector3.ZERO)
		for mesh in _data.index.meshes.size():
			cells[key].wearers.append(PackedFloat32Array())
	var cell := cells[key]
	_keys[character] = key
	cell.members.append(character)
	for mesh in outfits[_data.worn[character]]:
		cell.wearers[mesh].append(character)


func _leave(character: int) -> void:
	var cell := cells[_keys[character]]
	cell.members.erase(character)
	for mesh in outfits[_data.worn[character]]:
		cell.wearers[mesh].erase(character)
	if cell.members.is_empty():
		cells.erase(_keys[character])
