#version 450
#extension GL_GOOGLE_include_directive : require
#include "skin.glsl"

void main() {
  skin();
  gl_ClipDistance[0] = dot(plane, vec4(worldPosition, 1));
}
