#version 450
#extension GL_GOOGLE_include_directive : require
#include "scene.glsl"

layout(location = 0) out vec4 color;

void main() { color = vec4(kSalt, 0.5, 1, 1); }
