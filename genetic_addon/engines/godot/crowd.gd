extends Node3D
## The top of a crowd's scene. When that scene is run by itself and has no camera, this adds one that
## follows the crowd, with a sun, a sky and a floor. Inside another scene it adds nothing.
## Written by Genetic Characters.

## Whether there is a set to stand on, so that no floor is needed.
@export var has_ground := false

var _camera: Camera3D
var _skeletons: Array[Node] = []


func _ready() -> void:
	set_process(false)
	if get_tree().current_scene == self and not get_viewport().get_camera_3d():
		_skeletons = find_children("*", "Skeleton3D", true, false)
		_add_daylight()
		if not has_ground:
			_add_floor()
		_camera = Camera3D.new()
		_camera.fov = 40.0
		add_child(_camera)
		set_process(not _skeletons.is_empty())


func _process(_delta: float) -> void:
	var box := AABB(_middle_of(_skeletons[0]), Vector3.ZERO)
	for skeleton: Skeleton3D in _skeletons:
		box = box.expand(_middle_of(skeleton))
	var size := _size_of(_skeletons[0])
	var distance := box.size.length() + 2.0 * size
	var middle := box.get_center() + Vector3.UP * 0.45 * size
	_camera.look_at_from_position(middle + distance * Vector3(0.3, 0.4, 0.85), middle)
	_camera.near = 0.01 * distance
	_camera.far = 100.0 * distance


func _middle_of(skeleton: Skeleton3D) -> Vector3:
	return skeleton.global_transform * skeleton.get_bone_pose_position(0)


func _size_of(skeleton: Skeleton3D) -> float:
	var box := AABB()
	for mesh: MeshInstance3D in skeleton.find_children("*", "MeshInstance3D", false, false):
		box = box.merge(mesh.mesh.get_aabb())
	return box.get_longest_axis_size()


func _add_daylight() -> void:
	var sun := DirectionalLight3D.new()
	sun.rotation_degrees = Vector3(-45.0, 35.0, 0.0)
	sun.shadow_enabled = true
	# The Compatibility renderer adds a light with shadows in sRGB, which makes it about twice as bright.
	sun.light_energy = 0.9 if RenderingServer.get_rendering_device() else 0.25
	add_child(sun)
	var world := WorldEnvironment.new()
	world.environment = Environment.new()
	world.environment.background_mode = Environment.BG_SKY
	world.environment.sky = Sky.new()
	world.environment.sky.sky_material = ProceduralSkyMaterial.new()
	world.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	world.environment.ambient_light_color = Color(0.62, 0.63, 0.66)
	add_child(world)


## A chequered floor, on which it shows that the crowd moves.
func _add_floor() -> void:
	var squares := Image.create_empty(64, 64, false, Image.FORMAT_RGB8)
	squares.fill(Color(0.42, 0.42, 0.4))
	squares.fill_rect(Rect2i(0, 0, 32, 32), Color(0.46, 0.46, 0.44))
	squares.fill_rect(Rect2i(32, 32, 32, 32), Color(0.46, 0.46, 0.44))
	squares.generate_mipmaps()
	var material := StandardMaterial3D.new()
	material.albedo_texture = ImageTexture.create_from_image(squares)
	material.uv1_scale = Vector3.ONE * 1000.0
	var plane := PlaneMesh.new()
	plane.size = Vector2.ONE * 2000.0
	plane.material = material
	var instance := MeshInstance3D.new()
	instance.mesh = plane
	instance.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	add_child(instance)
