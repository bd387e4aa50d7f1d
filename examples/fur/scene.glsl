// What all stages know. The blocks mirror creature.cpp.

layout(binding = 0) uniform Picture { float sideInPixels; };

layout(push_constant) uniform Coat {
  vec3 skin;
  float gloss;
  vec3 tips;
  float furLength;
} coat;

const vec3 kEye = vec3(1.3, 0.7, 5.6);
const vec3 kToLight = normalize(vec3(-0.45, 0.7, 0.65));

vec4 project(vec3 point) {
  const float kZoom = 3.7;
  const float kNear = 4;
  const float kFar = 8;
  vec3 forward = normalize(vec3(0, 0.05, 0) - kEye);
  vec3 right = normalize(cross(forward, vec3(0.12, 1, 0)));
  vec3 view = (point - kEye) * mat3(right, cross(forward, right), forward);
  // Every driver resolves a sixteenth of a pixel. On that grid, all cover the same samples.
  float steps = 16 * sideInPixels / 2;
  vec2 onGrid = round(view.xy * kZoom / view.z * steps) / steps;
  return vec4(onGrid, (1 - kNear / view.z) * kFar / (kFar - kNear), 1);
}

// Where the fur is short and pale.
float faceAt(vec3 point) {
  return 1 - smoothstep(0.38, 0.66, length((point - vec3(0, 0.02, 0.8)) * vec3(0.85, 1, 1)));
}

vec3 skinAt(vec3 point) {
  return coat.furLength > 0 ? mix(coat.skin, vec3(0.68, 0.52, 0.36), faceAt(point)) : coat.skin;
}

vec3 light(vec3 normal) {
  float key = max(dot(normal, kToLight) * 0.7 + 0.3, 0);
  float rim = max(dot(normal, vec3(0.85, 0.1, -0.5)), 0);
  return vec3(0.1, 0.1, 0.14) + vec3(1.1, 1.05, 0.95) * key * key + vec3(0.9, 0.8, 1.5) * rim * rim;
}
