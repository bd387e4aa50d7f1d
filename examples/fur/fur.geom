#version 450
#extension GL_GOOGLE_include_directive : require
#include "scene.glsl"

// Grows strands on a triangle: more on a large one, and none on one that the body hides.

const int kMostStrands = 5;
const int kSegments = 3;
const float kStrandsPerArea = 3000;
const float kHalfWidth = 0.0055;

layout(triangles) in;
layout(triangle_strip, max_vertices = kMostStrands * (2 * kSegments + 1)) out;

layout(location = 0) in vec3 worldPosition[];
layout(location = 1) in vec3 worldNormal[];
layout(location = 0) out vec3 strandColor;

uint seed;

// From 0 to 1. Integers give every driver the same numbers.
float random() {
  seed = seed * 747796405u + 2891336453u;
  uint word = ((seed >> ((seed >> 28) + 4)) ^ seed) * 277803737u;
  return float((word ^ (word >> 22)) >> 16) / 65536;
}

// A smooth wave, since drivers differ in how exact their sines are.
vec3 wave(vec3 phase) { return 2 * smoothstep(0, 1, abs(2 * fract(phase) - 1)) - 1; }

void emit(vec3 point, vec3 color) {
  gl_Position = project(point);
  strandColor = color;
  EmitVertex();
}

void grow(vec3 root, vec3 normal) {
  float face = faceAt(root);
  float len = coat.furLength * mix(0.6, 1.15, random()) * mix(1, 0.28, face);
  vec3 tufts = wave(root.yzx * 2.3 + 0.3 * wave(root.zxy * 1.7));
  vec3 stray = vec3(random(), random(), random()) - 0.5;
  vec3 bend = vec3(0, -0.42, 0) + 0.3 * tufts + 0.35 * stray + face * vec3(root.xy * 2, 0);
  vec3 tip = mix(coat.tips, vec3(1, 0.86, 0.66), face) * mix(0.7, 1.15, random());
  vec3 base = skinAt(root);

  for (int i = 0; i <= kSegments; ++i) {
    float along = float(i) / kSegments;
    vec3 point = root + len * along * (normal + bend * along);
    vec3 tangent = normalize(normal + 2 * bend * along);
    vec3 color = mix(base, tip, along) * light(normalize(normal + 0.35 * tufts * along));
    // A ribbon that faces the eye, and narrows to a point.
    vec3 across = normalize(cross(tangent, kEye - point)) * kHalfWidth * (1 - along * along);
    emit(point - across, color);
    if (i < kSegments) emit(point + across, color);
  }
  EndPrimitive();
}

void main() {
  mat3 corners = mat3(worldPosition[0], worldPosition[1], worldPosition[2]);
  mat3 normals = mat3(worldNormal[0], worldNormal[1], worldNormal[2]);
  if (dot(normals[0], normalize(kEye - corners[0])) < -0.45) return;

  seed = uint(gl_PrimitiveIDIn);
  float area = length(cross(corners[1] - corners[0], corners[2] - corners[0])) / 2;
  int strands = min(int(area * kStrandsPerArea + random()), kMostStrands);
  for (int i = 0; i < strands; ++i) {
    vec2 place = vec2(random(), random());
    if (place.x + place.y > 1) place = 1 - place;
    vec3 weights = vec3(place, 1 - place.x - place.y);
    grow(corners * weights, normalize(normals * weights));
  }
}
