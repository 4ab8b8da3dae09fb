@tool
extends Resource
## What the characters of one crowd share: their materials' settings, and what is known of their takes.
## Written by Genetic Characters.

## By material name, what a model file cannot tell Godot: roughness, metallic, emission, alpha, one_sided.
@export var materials := {}
## By take name: whether it loops, its heading if it plays in place, the span that is repeated if it does
## not loop, and when which bones are planted.
@export var takes := {}
## The files of shared clips, which hold only a skeleton and one take.
@export var clips: Array[PackedScene] = []

static var _look_code := RegEx.create_from_string("_[0-9a-f]{8}$")
var _shared := {}


## Completes the materials of every mesh below a node.
func finish_materials(model: Node) -> void:
	for instance: MeshInstance3D in model.find_children("*", "MeshInstance3D", true, false):
		for surface in instance.mesh.get_surface_count() if instance.mesh else 0:
			var material := instance.mesh.surface_get_material(surface) as BaseMaterial3D
			if material:
				_finish(material)


## The shared clips as one library, for a skeleton at this path from its character.
func shared_library(skeleton: NodePath) -> AnimationLibrary:
	if skeleton not in _shared:
		_shared[skeleton] = AnimationLibrary.new()
		for clip in clips:
			var model := clip.instantiate()
			var player: AnimationPlayer = model.find_children("*", "AnimationPlayer")[0]
			for take in player.get_animation_list():
				_shared[skeleton].add_animation(take, _on_skeleton(player.get_animation(take), skeleton))
			model.free()
	return _shared[skeleton]


func _on_skeleton(source: Animation, skeleton: NodePath) -> Animation:
	var animation: Animation = source.duplicate()
	for track in animation.get_track_count():
		var bone := animation.track_get_path(track).get_concatenated_subnames()
		animation.track_set_path(track, NodePath("%s:%s" % [skeleton, bone]))
	return animation


func _finish(material: BaseMaterial3D) -> void:
	# A tinted material's name ends in a code for its look, and most looks differ only in colour.
	var usual: Dictionary = materials.get(_look_code.sub(material.resource_name, ""), {})
	var settings: Dictionary = materials.get(material.resource_name, usual)
	if settings.is_empty():
		return
	material.roughness = settings.roughness
	material.metallic = settings.metallic
	material.emission_enabled = "emission" in settings
	material.emission = settings.get("emission", Color.BLACK)
	material.cull_mode = BaseMaterial3D.CULL_BACK if "one_sided" in settings else BaseMaterial3D.CULL_DISABLED
	if "alpha" in settings:
		# Alpha Scissor would cut away the fine hairs of brows and lashes.
		material.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA_DEPTH_PRE_PASS
		material.albedo_color.a = settings.alpha
	else:
		material.transparency = BaseMaterial3D.TRANSPARENCY_DISABLED
