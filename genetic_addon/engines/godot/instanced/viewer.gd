extends "../crowd.gd"
## The top of an instanced crowd's scene. When that scene is run by itself and has no camera, this adds
## daylight and a camera to fly. Inside another scene it adds nothing. Written by Genetic Characters.

const HELP := "Fly: W A S D, Q E, Shift, wheel.  Look: hold the right button.\nClick someone to meet them.  Pause: Space."
const TURN_A_PIXEL := 0.003
## So many characters are looked at to find a busy place to start from.
const SURVEYED := 300

var _label := Label.new()
var _metres_a_second := 4.0

@onready var _people := $People


func _ready() -> void:
	var alone: bool = get_tree().current_scene == self and not get_viewport().get_camera_3d() and _people.count > 0
	set_process(alone)
	set_process_unhandled_input(alone)
	if not alone:
		return
	_add_daylight()
	if not has_ground:
		_add_floor()
	_camera = Camera3D.new()
	_camera.fov = 50.0
	add_child(_camera)
	_look_at_the_crowd()
	_label.text = HELP
	_label.autowrap_mode = TextServer.AUTOWRAP_WORD_SMART
	_label.anchor_right = 1.0
	_label.offset_left = 12.0
	_label.offset_right = -12.0
	_label.offset_top = 8.0
	_label.add_theme_constant_override("outline_size", 5)
	_label.add_theme_color_override("font_outline_color", Color.BLACK)
	add_child(_label)


func _process(delta: float) -> void:
	var way := _camera.basis * Vector3(_held(KEY_A, KEY_D), 0.0, _held(KEY_W, KEY_S)) + Vector3.UP * _held(KEY_Q, KEY_E)
	_camera.position += way * delta * _metres_a_second * (5.0 if Input.is_key_pressed(KEY_SHIFT) else 1.0)


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseMotion and event.button_mask & MOUSE_BUTTON_MASK_RIGHT:
		_camera.rotation.y -= event.relative.x * TURN_A_PIXEL
		_camera.rotation.x = clampf(_camera.rotation.x - event.relative.y * TURN_A_PIXEL, -1.5, 1.5)
	elif event is InputEventMouseButton and event.pressed:
		match event.button_index:
			MOUSE_BUTTON_LEFT:
				_meet(_people.pick(_camera.project_ray_origin(event.position), _camera.project_ray_normal(event.position)))
			MOUSE_BUTTON_WHEEL_UP:
				_metres_a_second *= 1.25
			MOUSE_BUTTON_WHEEL_DOWN:
				_metres_a_second /= 1.25
	elif event is InputEventKey and event.pressed and event.physical_keycode == KEY_SPACE:
		_people.speed = 0.0 if _people.speed else 1.0


func _held(back: Key, forth: Key) -> float:
	return float(Input.is_physical_key_pressed(forth)) - float(Input.is_physical_key_pressed(back))


func _meet(character: int) -> void:
	_label.text = HELP
	if character >= 0:
		var person: Dictionary = _people.get_person(character)
		var parents: Array = _people.get_parents(character).map(func(parent: Dictionary): return parent.name)
		_label.text += "\n%s (number %d), %d years, %.2f m: " % [person.name, character, person.age, person.height]
		_label.text += _people.get_clip(character)
		_label.text += "\nChild of %s" % " and ".join(parents) if parents else ""


## Looks from a little above at whoever has the most neighbours.
func _look_at_the_crowd() -> void:
	var places := PackedVector3Array()
	var size := 0.0
	for character in range(0, _people.count, 1 + _people.count / SURVEYED):
		places.append(_people.get_character_transform(character).origin)
		size = maxf(size, _people.get_height(character))
	var best := Vector4()
	for place in places:
		var company := 0.0
		for other in places:
			company += 1.0 / (1.0 + place.distance_squared_to(other) / (25.0 * size * size))
		if company > best.w:
			best = Vector4(place.x, place.y, place.z, company)
	var middle := Vector3(best.x, best.y + 0.5 * size, best.z)
	var eye := middle + size * Vector3(1.5, 0.0, 5.5)
	if has_ground:  # Where someone stands, there is no house.
		var wanted := eye
		eye = Array(places).reduce(func(one, other): return one if one.distance_to(wanted) < other.distance_to(wanted) else other)
	_camera.look_at_from_position(eye + size * Vector3(0.0, 1.8, 0.3), middle)
	_camera.near = 0.03 * size
	_camera.far = 1000.0 * size
	_metres_a_second = 2.5 * size
