@tool
extends RefCounted
## The files of an instanced crowd: their arrays, tables and images, and who each character is.
## Written by Genetic Characters.

const FORMAT := 1
## The texels in a row of every table.
const ROW := 4096
const TEXEL_BYTES := {Image.FORMAT_RF: 4, Image.FORMAT_RGBH: 6, Image.FORMAT_RGBAH: 8, Image.FORMAT_RGBAF: 16}
## A frame begins with so many moves of the whole body, and a record has so many texels before its joints.
const MOVES := 5
const FIRST_JOINT := 2

## The content of index.json. It is empty if the files cannot be read.
var index := {}
var records: PackedByteArray
var record_size: int
var bones: PackedVector4Array
## Each character's outfit.
var worn: PackedInt32Array

var _folder: String
var _people := {}
var _numbers := {}


func _init(folder: String) -> void:
	_folder = folder
	var found: Variant = _json("index.json")
	if not (found is Dictionary and "format" in found):
		push_error("%s holds no instanced crowd. Export it again." % folder)
	elif found.format > FORMAT:
		push_error("The crowd in %s is newer than these scripts. Use those that came with it." % folder)
	elif ["species.bin", "characters.bin"].all(_is_whole):
		index = found
		records = bytes(index.records)
		record_size = index.records.shape[1]
		bones = bytes(index.bone_texture).to_vector4_array()
		worn = bytes(index.worn).to_int32_array()


func bytes(view: Dictionary, first := 0, count := -1) -> PackedByteArray:
	var file := FileAccess.open(_folder.path_join(view.file), FileAccess.READ)
	file.seek(int(view.offset) + first)
	return file.get_buffer(view.bytes if count < 0 else count)


## Texels as an image of ROW columns. `rows` is the least number of rows.
static func table(texels: PackedByteArray, format: Image.Format, rows := 1) -> Image:
	var row_bytes: int = ROW * TEXEL_BYTES[format]
	var padded := texels.duplicate()
	rows = maxi(rows, ceili(float(texels.size()) / row_bytes))
	padded.resize(rows * row_bytes)
	return Image.create_from_data(ROW, rows, false, format, padded)


func image(view: Dictionary) -> Image:
	var file := bytes(view)
	var result := Image.new()
	if file[0] == 0x89:
		result.load_png_from_buffer(file)
	else:
		result.load_jpg_from_buffer(file)
	result.convert(Image.FORMAT_RGBA8)
	result.generate_mipmaps()
	return result


## One texel of a character's record.
func record(character: int, texel: int) -> Vector4:
	var at := 8 * (character * record_size + texel)
	return Vector4(
		records.decode_half(at), records.decode_half(at + 2), records.decode_half(at + 4), records.decode_half(at + 6)
	)


## Where a joint of a character is at rest.
func head(character: int, joint: int) -> Vector3:
	return xyz(record(character, FIRST_JOINT + joint))


func frame_count(clip: int) -> int:
	return int(bones[clip].y)


## A joint's rotation from rest, in the character's axes.
func rotation(clip: int, phase: float, joint: int) -> Quaternion:
	var value := _between_frames(clip, phase, MOVES + joint)
	return Quaternion(value.x, value.y, value.z, value.w).normalized()


## How far a clip moves a character's whole body from its place.
func move(character: int, clip: int, phase: float) -> Vector3:
	return _weighed(character, func(row: int) -> Vector3: return xyz(_between_frames(clip, phase, row)))


## How far one lap of a clip takes a character.
func travel(character: int, clip: int) -> Vector3:
	return _weighed(character, func(row: int) -> Vector3: return vector(index.clips[clip].travel[row]))


## The laps a second at which a character plays a clip.
func rate(character: int, clip: int) -> float:
	return (record(character, 0).y if index.clips[clip].gait else 1.0) / index.clips[clip].seconds


## How far along a ray it first hits the box of one of a character's bones, or INF.
func hit(character: int, skinning: Array[Transform3D], start: Vector3, way: Vector3) -> float:
	var nearest := INF
	var legs := record(character, 0).x
	var size := maxf(legs, sqrt(legs))  # A child's head and hands are not as small as its legs are short.
	for joint in skinning.size():
		var corners: Array = index.joints[joint].get("box", []).map(func(one): return head(character, joint) + size * vector(one))
		var back := skinning[joint].affine_inverse()
		var point: Variant = AABB(corners[0], corners[1] - corners[0]).intersects_ray(back * start, back.basis * way) if corners else null
		if point != null:
			nearest = minf(nearest, start.distance_to(skinning[joint] * point))
	return nearest


## The content of people.json.
func people() -> Dictionary:
	if _people.is_empty():
		_people = _json("people.json")
	return _people


## The numbers of the characters with this id or name.
func find_all(id_or_name: String) -> PackedInt32Array:
	for character in int(index.count) if _numbers.is_empty() else 0:
		_numbers.get_or_add(people().names[character], []).append(character)
		_numbers[people().ids[character]] = [character]
	return PackedInt32Array(_numbers.get(id_or_name, []))


func genes(character: int) -> Dictionary:
	var row_bytes: int = 4 * people().values.shape[1]
	var values := bytes(people().values, character * row_bytes, row_bytes).to_float32_array()
	var result := {}
	for gene: Dictionary in people().genes:
		var at: int = gene.column
		match gene.kind:
			"colour":
				result[gene.name] = Color(values[at], values[at + 1], values[at + 2]).linear_to_srgb()
			"choice":
				result[gene.name] = gene.options[int(values[at])]
			"boolean":
				result[gene.name] = values[at] > 0.0
			_:
				result[gene.name] = values[at]
	return result


static func xyz(value: Vector4) -> Vector3:
	return Vector3(value.x, value.y, value.z)


static func vector(numbers: Array) -> Vector3:
	return Vector3(numbers[0], numbers[1], numbers[2])


static func quaternion(numbers: Array) -> Quaternion:
	return Quaternion(numbers[0], numbers[1], numbers[2], numbers[3]).normalized()


func _weighed(character: int, row: Callable) -> Vector3:
	var sum: Vector3 = record(character, 0).x * row.call(0)
	var stance := record(character, 1)
	for i in 4:
		sum += stance[i] * row.call(1 + i)
	return sum


func _between_frames(clip: int, phase: float, texel: int) -> Vector4:
	var frames := fposmod(phase, 1.0) * (frame_count(clip) - 1)
	var before := mini(int(frames), frame_count(clip) - 2)
	var frame_size: int = MOVES + index.joints.size()
	var at := int(bones[clip].x) + before * frame_size + texel
	return bones[at].lerp(bones[at + frame_size], frames - before)


func _json(file: String) -> Variant:
	var path := _folder.path_join(file)
	return JSON.parse_string(FileAccess.get_file_as_string(path)) if FileAccess.file_exists(path) else null


func _is_whole(file: String) -> bool:
	var path := _folder.path_join(file)
	var opened := FileAccess.open(path, FileAccess.READ)
	if not opened:
		push_error("%s is missing. In a game's export preset, add *.bin to the filter for non-resource files." % path)
		return false
	opened.seek(8)
	if opened.get_64() != opened.get_length():
		push_error("%s is damaged. Export the crowd again." % path)
		return false
	return true
