extends SceneTree
## Runs the scenes that probe.json names, one after the other, and writes what happens in them to seen.json.

var jobs: Array = JSON.parse_string(FileAccess.get_file_as_string("res://probe.json"))


func _initialize() -> void:
	run.call_deferred()


func run() -> void:
	var seen := []
	for job in jobs:
		RenderingServer.render_loop_enabled = false
		change_scene_to_file("res://" + job.scene)
		await scene_changed
		var models := {}
		for model in current_scene.get_children().filter(func(node): return node is Node3D and node.owner):
			for property in job.get("set", {}):
				model.set(property, job.set[property])
			models[model.name] = describe(model)
		for frame in job.frames:
			for label in models:
				models[label].frames.append(pose(current_scene.get_node(NodePath(label)), job.bones))
			await process_frame
		if job.picture:
			await photograph(job)
		seen.append(models)
	FileAccess.open("res://seen.json", FileAccess.WRITE).store_string(JSON.stringify(seen, "", false))
	quit()


func describe(model: Node3D) -> Dictionary:
	var meshes := {}
	for mesh: MeshInstance3D in model.find_children("*", "MeshInstance3D", true, false):
		var materials := {}
		for surface in mesh.mesh.get_surface_count():
			var material: BaseMaterial3D = mesh.get_active_material(surface)
			materials[material.resource_name] = {
				"roughness": material.roughness,
				"emits": material.emission_enabled,
				"two_sided": material.cull_mode == BaseMaterial3D.CULL_DISABLED,
				"pre_pass": material.transparency == BaseMaterial3D.TRANSPARENCY_ALPHA_DEPTH_PRE_PASS,
				"textured": material.albedo_texture != null,
			}
		var box := mesh.global_transform * mesh.mesh.get_aabb()
		meshes[mesh.name] = {
			"materials": materials,
			"range": [mesh.visibility_range_begin, mesh.visibility_range_end],
			"skinned": mesh.skin != null and mesh.get_node_or_null(mesh.skeleton) is Skeleton3D,
			"box": [numbers(box.position), numbers(box.end)],
		}
	var takes := {}
	for player: AnimationPlayer in model.find_children("*", "AnimationPlayer", true, false):
		for take in player.get_animation_list():
			var animation := player.get_animation(take)
			takes[take] = {"seconds": animation.length, "loops": animation.loop_mode != Animation.LOOP_NONE}
	return {"file": model.scene_file_path.get_file(), "meshes": meshes, "takes": takes, "frames": []}


func pose(model: Node3D, bones: Array) -> Dictionary:
	var result := {"node": matrix(model.global_transform), "skeletons": [], "held": {}}
	for player: AnimationPlayer in model.find_children("*", "AnimationPlayer", true, false):
		if player.is_playing():
			result.merge({"take": player.current_animation, "time": player.current_animation_position})
	for skeleton: Skeleton3D in model.find_children("*", "Skeleton3D", true, false):
		var poses := {}
		for bone in bones.filter(func(label): return skeleton.find_bone(label) >= 0):
			poses[bone] = matrix(skeleton.global_transform * skeleton.get_bone_global_pose(skeleton.find_bone(bone)))
		result.skeletons.append(poses)
	for grip: Node3D in model.find_children("*Grip*", "Node3D", true, false):
		result.held[grip.name] = matrix(grip.global_transform)
	return result


func photograph(job: Dictionary) -> void:
	if "camera" in job:
		current_scene.set_process(false)
		var camera := root.get_camera_3d()
		var points: Array = job.camera.map(func(point): return Vector3(point[0], point[1], point[2]))
		camera.look_at_from_position(points[0], points[1])
		camera.near = 0.05
	for mesh: MeshInstance3D in current_scene.find_children("*", "MeshInstance3D", true, false):
		for shape in job.get("shapes", {}):
			if mesh.mesh is ArrayMesh and mesh.find_blend_shape_by_name(shape) >= 0:
				mesh.set_blend_shape_value(mesh.find_blend_shape_by_name(shape), job.shapes[shape])
	RenderingServer.render_loop_enabled = true
	for frame in 2:
		await RenderingServer.frame_post_draw
	root.get_texture().get_image().save_png(job.picture)


func numbers(vector: Vector3) -> Array:
	return [vector.x, vector.y, vector.z]


func matrix(transform: Transform3D) -> Array:
	return [transform.basis.x, transform.basis.y, transform.basis.z, transform.origin].map(numbers)
