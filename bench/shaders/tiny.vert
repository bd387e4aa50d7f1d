#version 450
#extension GL_GOOGLE_include_directive : require
#include "scene.glsl"

layout(location = 0) in vec3 position;

void main() {
  gl_Position = vec4(position, 1);
  gl_ClipDistance[0] = dot(plane, vec4(position, 1 + kSalt));
}
