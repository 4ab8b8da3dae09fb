@tool
extends RefCounted
## Where each character is and what it plays. A state holds from one moment on, and the shader carries it
## forward, so nothing has to be written while a character walks on. Written by Genetic Characters.

const Data := preload("data.gd")
## The texels of a state.
enum { PLACE, MOTION, PLAYING, OLD, FADE, MORE, SIZE }

var texture: ImageTexture
var clock := ImageTexture.create_from_image(Image.create_empty(1, 1, false, Image.FORMAT_RGBAF))
var texels: PackedVector4Array
var time := 0.0
## 1 while characters travel, and 0 while they stay on the spot.
var travel := 1.0

var _data: Data
var _changed := false


func _init(data: Data) -> void:
	_data = data
	texels = data.bytes(data.index.states).to_vector4_array()
	texture = ImageTexture.create_from_image(_image())


## Hands the time, and any changes, to the shader.
func upload() -> void:
	var now := PackedFloat32Array([time, travel, 0.0, 0.0]).to_byte_array()
	clock.update(Image.create_from_data(1, 1, false, Image.FORMAT_RGBAF, now))
	if _changed:
		texture.update(_image())
		_changed = false


## Gives a character the state that begins at `first` in a list of them.
func replace(character: int, list: PackedVector4Array, first: int) -> void:
	for texel in SIZE:
		texels[SIZE * character + texel] = list[first + texel]
	_changed = true


## Its position, and its heading in w.
func place(character: int) -> Vector4:
	var at := SIZE * character
	var seconds := time - texels[at + PLAYING].w
	var way := texels[at + MOTION] * seconds
	var at_first := texels[at + OLD].w
	if at_first > 0.0:
		var fade := texels[at + FADE]
		var share := old_share(character)
		way += Vector4(fade.x, fade.y, fade.z, 0.0) * (at_first * at_first - share * share) / (2.0 * fade.w)
	return texels[at] + travel * way


func transform(character: int) -> Transform3D:
	var now := place(character)
	return Transform3D(Basis(Vector3.UP, now.w) * texels[SIZE * character + MORE].x, Data.xyz(now))


func speed(character: int) -> float:
	return travel * Data.xyz(texels[SIZE * character + MOTION]).length()


## The clip, its phase and its laps a second; for OLD, those of the clip that is fading out.
func playing(character: int, which := PLAYING) -> Vector3:
	var clip := texels[SIZE * character + which]
	return Vector3(clip.x, fposmod(clip.y + clip.z * _seconds(character), 1.0), clip.z)


func old_share(character: int) -> float:
	var at := SIZE * character
	return maxf(texels[at + OLD].w - texels[at + FADE].w * maxf(_seconds(character), 0.0), 0.0)


## The seconds until the clip before has faded out.
func fade_left(character: int) -> float:
	return old_share(character) / maxf(texels[SIZE * character + FADE].w, 1e-6)


## A joint's rotation from rest, as the shader blends it.
func rotation(character: int, joint: int) -> Quaternion:
	var now := playing(character)
	var result := _data.rotation(int(now.x), now.y, joint)
	var share := old_share(character)
	if share > 0.0:
		var old := playing(character, OLD)
		var other := _data.rotation(int(old.x), old.y, joint)
		result = (result * (1.0 - share) + other * (share if result.dot(other) >= 0.0 else -share)).normalized()
	return result


func body_move(character: int) -> Vector3:
	var now := playing(character)
	var old := playing(character, OLD)
	return _data.move(character, int(now.x), now.y).lerp(_data.move(character, int(old.x), old.y), old_share(character))


## Where a joint is in its character's space, and how it has turned from rest.
func joint_transform(character: int, joint: int) -> Transform3D:
	var result := Transform3D(Basis.IDENTITY, _data.head(character, joint))
	while joint >= 0:
		var head := _data.head(character, joint)
		var turn := Basis(rotation(character, joint))
		result = Transform3D(turn, head - turn * head) * result
		joint = _data.index.joints[joint].parent
	return result.translated(body_move(character))


## For each joint, what carries the character's rest shape to where it now is in the crowd.
func skinning(character: int) -> Array[Transform3D]:
	var result: Array[Transform3D] = []
	for entry: Dictionary in _data.index.joints:
		var head := _data.head(character, result.size())
		var turn := Basis(rotation(character, result.size()))
		var above := result[entry.parent] if result else transform(character).translated_local(body_move(character))
		result.append(above * Transform3D(turn, head - turn * head))
	return result


## Puts a character somewhere. What travel it has turns with it.
func move(character: int, to: Transform3D) -> void:
	var at := _restart(character)
	var heading := atan2(to.basis.z.x, to.basis.z.z)
	var size := to.basis.get_scale().y
	var change := Basis(Vector3.UP, heading - texels[at].w) * (size / maxf(texels[at + MORE].x, 1e-9))
	texels[at] = _texel(to.origin, heading)
	texels[at + MOTION] = _texel(change * Data.xyz(texels[at + MOTION]), 0.0)
	texels[at + FADE] = _texel(change * Data.xyz(texels[at + FADE]), texels[at + FADE].w)
	texels[at + MORE].x = size


func play(character: int, clip: int, phase: float, rate: float, fade: float, travels: bool) -> void:
	var at := _restart(character)
	var velocity := transform(character).basis * _data.travel(character, clip) * rate * float(travels)
	# Of two clips that are blending, the stronger fades out.
	var old := playing(character, OLD if old_share(character) > 0.5 else PLAYING)
	texels[at + OLD] = _texel(old, float(fade > 0.0))
	texels[at + FADE] = _texel(Data.xyz(texels[at + MOTION]) - velocity, 1.0 / maxf(fade, 1e-6))
	texels[at + MOTION] = _texel(velocity, 0.0)
	texels[at + PLAYING] = Vector4(clip, phase, rate, time)


## Rewrites a state so that it begins now, and returns its first texel.
func _restart(character: int) -> int:
	var at := SIZE * character
	texels[at] = place(character)
	texels[at + OLD] = _texel(playing(character, OLD), old_share(character))
	texels[at + PLAYING] = _texel(playing(character), time)
	_changed = true
	return at


func _seconds(character: int) -> float:
	return time - texels[SIZE * character + PLAYING].w


func _image() -> Image:
	return Data.table(texels.to_byte_array(), Image.FORMAT_RGBAF)


static func _texel(vector: Vector3, last: float) -> Vector4:
	return Vector4(vector.x, vector.y, vector.z, last)
