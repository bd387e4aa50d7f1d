#version 450
#extension GL_GOOGLE_include_directive : require
#include "scene.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 0) out vec3 tint;

layout(push_constant) uniform Object { mat4 transform; };

void main() {
  gl_Position = transform * vec4(position, 1);
  tint = max(abs(normal), kSalt);
}
