#version 450
#extension GL_GOOGLE_include_directive : require
#include "knots.glsl"

// Vulkan has no user clip planes, so the native picture spells one out.

layout(push_constant) uniform Cut { layout(offset = 16) vec4 plane; };

out float gl_ClipDistance[1];

void main() {
  place();
  gl_ClipDistance[0] = dot(plane, vec4(position, 1));
}
