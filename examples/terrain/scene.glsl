// What all stages know. The blocks mirror island.cpp.

layout(binding = 0) uniform Picture { float sideInPixels; };

layout(push_constant) uniform Ground { float patchesPerUnit; };

const vec3 kEye = vec3(1.9, 2.5, 3.3);

vec4 project(vec3 point) {
  const float kZoom = 3.3;
  const float kNear = 2;
  const float kFar = 8;
  vec3 forward = normalize(vec3(0, 0.04, 0) - kEye);
  vec3 right = normalize(cross(forward, vec3(0, 1, 0)));
  vec3 view = (point - kEye) * mat3(right, cross(forward, right), forward);
  // Every driver resolves a sixteenth of a pixel. On that grid, all cover the same samples.
  float steps = 16 * sideInPixels / 2;
  vec2 onGrid = round(view.xy * kZoom / view.z * steps) / steps;
  return vec4(onGrid, (1 - kNear / view.z) * kFar / (kFar - kNear), 1);
}

// From 0 to 1. Integers give every driver the same numbers.
float random(ivec2 cell) {
  uint word = uint(cell.x + 157 * cell.y + 4021) * 747796405u;
  word = (word ^ (word >> 15)) * 277803737u;
  return float(word >> 16) / 65536;
}

float noise(vec2 place) {
  ivec2 cell = ivec2(floor(place));
  vec2 t = smoothstep(0, 1, place - cell);
  return mix(mix(random(cell), random(cell + ivec2(1, 0)), t.x),
             mix(random(cell + ivec2(0, 1)), random(cell + 1), t.x), t.y);
}

// Below 0 is the sea's floor.
float heightAt(vec2 place) {
  float sum = 0;
  float weight = 0.5;
  vec2 scaled = 2.1 * place;
  for (int octave = 0; octave < 4; ++octave) {
    sum += weight * noise(scaled);
    weight *= 0.46;
    scaled = mat2(1.6, 1.2, -1.2, 1.6) * scaled;
  }
  float inland = 1 - smoothstep(0.05, 1.15, length(place));
  return inland * (0.12 + 1.5 * sum * sum) + 0.2 * sum - 0.22;
}
