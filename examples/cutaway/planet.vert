#version 450
#extension GL_GOOGLE_include_directive : require
#include "scene.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 0) out vec3 worldPosition;
layout(location = 1) out vec3 worldNormal;

out float gl_ClipDistance[3];
out float gl_CullDistance[1];

const vec3 kUp = vec3(0.62, 1, 0);
const float kZoom = 4.1;
const float kNear = 3;
const float kFar = 9;

vec4 project(vec3 point) {
  vec3 forward = normalize(-kEye);
  vec3 right = normalize(cross(forward, kUp));
  vec3 view = (point - kEye) * mat3(right, cross(forward, right), forward);
  return vec4(view.xy * kZoom, (view.z - kNear) * kFar / (kFar - kNear), view.z);
}

void main() {
  worldPosition = position;
  worldNormal = normal;
  gl_Position = project(position);
  for (int i = 0; i < 3; ++i) gl_ClipDistance[i] = distanceTo(part.clip[i], position);
  gl_CullDistance[0] = distanceTo(part.cull, position);
}
