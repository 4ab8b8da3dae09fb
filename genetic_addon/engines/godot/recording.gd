@tool
extends Node3D
## A model that is shown as it was recorded: a set, or a whole simulation, whose one take plays again and
## again. Written by Genetic Characters.

const Species := preload("species.gd")

@export var species: Species


func _ready() -> void:
	if species:
		species.finish_materials(self)
	for player: AnimationPlayer in find_children("*", "AnimationPlayer"):
		for take in player.get_animation_list().slice(0, 1):
			player.get_animation(take).loop_mode = Animation.LOOP_LINEAR
			player.play(take)
			player.advance(0.0)
