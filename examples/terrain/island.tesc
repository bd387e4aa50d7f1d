#version 450
#extension GL_GOOGLE_include_directive : require
#include "scene.glsl"

// Divides land finely and the flat sea hardly at all. An edge's level depends on that edge alone,
// so the two patches that share it leave no crack.

layout(vertices = 4) out;

layout(location = 0) in vec2 corner[];
layout(location = 0) out vec2 patchCorner[];

float levelOf(vec2 from, vec2 to) {
  float highest = max(max(heightAt(from), heightAt(to)), heightAt((from + to) / 2));
  return highest > -0.08 ? 32 : 2;
}

void main() {
  const ivec2 kEdges[] = {{0, 2}, {0, 1}, {1, 3}, {2, 3}};
  ivec2 edge = kEdges[gl_InvocationID];
  patchCorner[gl_InvocationID] = corner[gl_InvocationID];
  gl_TessLevelOuter[gl_InvocationID] = levelOf(corner[edge.x], corner[edge.y]);
  barrier();
  if (gl_InvocationID < 2) {
    gl_TessLevelInner[gl_InvocationID] = max(max(gl_TessLevelOuter[0], gl_TessLevelOuter[1]),
                                             max(gl_TessLevelOuter[2], gl_TessLevelOuter[3]));
  }
}
