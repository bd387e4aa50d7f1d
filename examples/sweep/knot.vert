#version 450
#extension GL_GOOGLE_include_directive : require
#include "scene.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 0) out vec3 modelPosition;
layout(location = 1) out vec3 modelNormal;

void main() {
  modelPosition = position;
  modelNormal = normal;
  gl_Position = project(position);
  // From the whole strip into this draw's panel.
  gl_Position.x = (gl_Position.x + (2 * panel + 1) * gl_Position.w) / panelCount - gl_Position.w;
}
