#version 450
#extension GL_GOOGLE_include_directive : require
#include "knots.glsl"

void main() { place(); }
