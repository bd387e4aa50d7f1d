#version 450
#extension GL_GOOGLE_include_directive : require

#include "wide.glsl"
#include "clipper.glsl"

void main() {
  const uint number = start();
  if (number < work.drawn.primitiveCount) words[work.clipCounts + number] = clipPrimitive(number);
}
