#version 450
#extension GL_GOOGLE_include_directive : require
#include "scene.glsl"

layout(location = 0) in vec2 place;
layout(location = 0) out vec4 color;

const vec3 kToSun = normalize(vec3(-0.7, 0.6, 0.35));

vec3 land(float height) {
  const float kStep = 0.004;
  vec2 further = vec2(heightAt(place + vec2(kStep, 0)), heightAt(place + vec2(0, kStep)));
  vec3 normal = normalize(vec3(height - further.x, kStep, height - further.y));
  vec3 albedo = mix(vec3(0.7, 0.56, 0.3), vec3(0.07, 0.26, 0.04), smoothstep(0.005, 0.05, height));
  albedo = mix(albedo, vec3(0.24, 0.17, 0.12), smoothstep(0.1, 0.3, height + 0.2 * (0.7 - normal.y)));
  albedo = mix(albedo, vec3(0.9), smoothstep(0.33, 0.43, height + 0.15 * (normal.y - 0.7)));
  return albedo * (vec3(0.1, 0.13, 0.22) + vec3(1.2, 1.1, 0.9) * max(dot(normal, kToSun), 0));
}

void main() {
  float height = heightAt(place);
  vec3 sea = mix(vec3(0.005, 0.04, 0.17), vec3(0.05, 0.45, 0.5), smoothstep(-0.13, 0.01, height));
  // The patches show as a grid on the water.
  vec2 toEdge = 0.5 - abs(fract(place * patchesPerUnit) - 0.5);
  sea += vec3(0.02, 0.06, 0.09) * (1 - smoothstep(0, 0.06, min(toEdge.x, toEdge.y)));
  color = vec4(mix(sea, land(height), smoothstep(-0.012, 0.008, height)), 1);
}
