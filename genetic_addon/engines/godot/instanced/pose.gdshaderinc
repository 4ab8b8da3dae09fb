// Gives a vertex its character's shape and pose. Written by Genetic Characters.

// For each batch, where its characters begin in this list; and then the characters of all batches.
uniform highp sampler2D listed : filter_nearest;
uniform int batch;
// One texel: the crowd's time, and 1 if characters travel or 0 if they stay on the spot.
uniform highp sampler2D clock : filter_nearest;
uniform highp sampler2D states : filter_nearest;
uniform highp sampler2D bones : filter_nearest;
uniform int joint_count;
uniform highp sampler2D basis : filter_nearest;
// How many components each point has, how many this level uses, and where a record has the coefficients.
uniform int basis_size;
uniform int components;
uniform int coefficients;
// How far the mesh is shrunk along its normals.
uniform float inset;

const int STATE_SIZE = 6;
// A frame begins with the body's moves, and a record with the scale and the stance that weigh them.
const int MOVES = 5;
const int FIRST_JOINT = 2;

int listed_character(int number) {
	return int(texel(listed, int(texel(listed, batch).x) + number).x);
}

void develop(int record, int row, inout vec3 point, inout vec3 normal) {
	point -= inset * normal;
	for (int first = 0; first < components; first += 4) {
		vec4 amounts = texel(records, record + coefficients + first / 4);
		for (int i = 0; i < 4; i++) {
			int at = 2 * (row * basis_size + first + i);
			point += amounts[i] * texel(basis, at).xyz;
#ifndef PROXY
			normal += amounts[i] * texel(basis, at + 1).xyz;
#endif
		}
	}
}

// Returns the first texel of the frame before a phase, and sets how far it is to the next frame.
int frame_at(float clip, float phase, out float share) {
	vec2 entry = texel(bones, int(clip)).xy;
	float frames = fract(phase) * (entry.y - 1.0);
	float before = min(floor(frames), entry.y - 2.0);
	share = frames - before;
	return int(entry.x) + int(before) * (MOVES + joint_count);
}

vec4 between_frames(int at, float share) {
	return mix(texel(bones, at), texel(bones, at + MOVES + joint_count), share);
}

vec3 body_move(int frame, float share, float scale, vec4 stance) {
	vec3 move = scale * between_frames(frame, share).xyz;
	for (int i = 0; i < 4; i++) {
		move += stance[i] * between_frames(frame + 1 + i, share).xyz;
	}
	return move;
}

vec3 rotated(vec4 rotation, vec3 vector) {
	return vector + 2.0 * cross(rotation.xyz, cross(rotation.xyz, vector) + rotation.w * vector);
}

void pose(int character, int record, ivec4 joints, vec4 weights, inout vec3 point, inout vec3 normal) {
	vec2 now = texel(clock, 0).xy;
	int state = character * STATE_SIZE;
	vec4 place = texel(states, state);
	vec4 motion = texel(states, state + 1);
	vec4 playing = texel(states, state + 2);
	vec4 old = texel(states, state + 3);
	vec4 fade = texel(states, state + 4);
	float seconds = now.x - playing.w;
	float faded = clamp(seconds, 0.0, old.w / max(fade.w, 1e-6));
	float old_share = old.w - fade.w * faded;
	bool fades = old_share > 1e-4;
	float share;
	float old_frame_share;
	int frame = frame_at(playing.x, playing.y + playing.z * seconds, share);
	int old_frame = fades ? frame_at(old.x, old.y + old.z * seconds, old_frame_share) : 0;

	// Each influence is carried up its chain of joints. A parent has a lower number than its children, so
	// taking the highest first lets the chains merge where they meet, and no joint is read twice.
	mat4 points = outerProduct(vec4(point, 1.0), weights);
	mat4 normals = outerProduct(vec4(normal, 0.0), weights);
	joints = (joints + ivec4(1)) * ivec4(greaterThan(weights, vec4(0.0))) - ivec4(1);
	for (int steps = 0; steps < joint_count; steps++) {
		int joint = max(max(joints.x, joints.y), max(joints.z, joints.w));
		if (joint < 0) {
			break;
		}
		vec4 head = texel(records, record + FIRST_JOINT + joint);
		vec4 rotation = normalize(between_frames(frame + MOVES + joint, share));
		if (fades) {
			vec4 other = normalize(between_frames(old_frame + MOVES + joint, old_frame_share));
			rotation = normalize(mix(rotation, dot(rotation, other) < 0.0 ? -other : other, old_share));
		}
		vec4 here = vec4(equal(joints, ivec4(joint)));
		vec4 sum = points * here;
		vec3 moved = rotated(rotation, sum.xyz - sum.w * head.xyz) + sum.w * head.xyz;
		vec3 turned = rotated(rotation, (normals * here).xyz);
		vec4 parts = here / dot(here, vec4(1.0));
		for (int i = 0; i < 4; i++) {
			if (joints[i] == joint) {
				points[i] = vec4(moved, sum.w) * parts[i];
				normals[i] = vec4(turned, 0.0) * parts[i];
				joints[i] = int(head.w);
			}
		}
	}

	float scale = texel(records, record).x;
	vec4 stance = texel(records, record + 1);
	vec3 move = body_move(frame, share, scale, stance);
	if (fades) {
		move = mix(move, body_move(old_frame, old_frame_share, scale, stance), old_share);
	}
	place += now.y * (motion * seconds + vec4(fade.xyz, 0.0) * faded * 0.5 * (old.w + old_share));
	vec4 heading = vec4(0.0, sin(0.5 * place.w), 0.0, cos(0.5 * place.w));
	float size = texel(states, state + 5).x;
	point = place.xyz + size * rotated(heading, (points * vec4(1.0)).xyz + move);
	normal = rotated(heading, (normals * vec4(1.0)).xyz);
}
