#version 450
#extension GL_GOOGLE_include_directive : require
#include "scene.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 0) out vec3 modelPosition;
layout(location = 1) out vec3 modelNormal;

const vec3 kLookAt = vec3(0, 0, 0.08);
const float kZoom = 4.5;
const float kNear = 3;
const float kFar = 7;

vec4 project(vec3 point) {
  vec3 forward = normalize(kLookAt - kEye);
  vec3 right = normalize(cross(forward, vec3(0, 1, 0)));
  vec3 view = (point - kEye) * mat3(right, cross(forward, right), forward);
  return vec4(view.xy * kZoom, (view.z - kNear) * kFar / (kFar - kNear), view.z);
}

void main() {
  modelPosition = position;
  modelNormal = normal;
  gl_Position = project(position);
  // From the whole strip into this draw's panel.
  gl_Position.x = (gl_Position.x + (2 * panel + 1) * gl_Position.w) / panelCount - gl_Position.w;
}
