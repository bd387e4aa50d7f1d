#version 450
#extension GL_GOOGLE_include_directive : require
#include "scene.glsl"

layout(quads, equal_spacing) in;

layout(location = 0) in vec2 patchCorner[];
layout(location = 0) out vec2 place;

void main() {
  place = mix(patchCorner[0], patchCorner[3], gl_TessCoord.xy);
  gl_Position = project(vec3(place.x, max(heightAt(place), 0), place.y));
}
