#version 450
#extension GL_GOOGLE_include_directive : require
#include "scene.glsl"

layout(location = 0) in vec3 modelPosition;
layout(location = 1) in vec3 modelNormal;
layout(location = 0) out vec4 color;

const vec3 kSun = normalize(vec3(-0.45, 0.80, 0.40));
const vec3 kOutsideLow = vec3(0.04, 0.05, 0.42);
const vec3 kOutsideHigh = vec3(0.02, 0.42, 0.80);
const vec3 kInsideLow = vec3(0.55, 0.02, 0.02);
const vec3 kInsideHigh = vec3(1.70, 0.42, 0.03);

void main() {
  vec3 normal = normalize(gl_FrontFacing ? modelNormal : -modelNormal);
  vec3 view = normalize(kEye - modelPosition);
  float height = smoothstep(-0.45, 0.35, modelPosition.y);
  vec3 albedo = gl_FrontFacing ? mix(kOutsideLow, kOutsideHigh, height)
                               : mix(kInsideLow, kInsideHigh, height);

  float sun = 0.5 + 0.5 * dot(normal, kSun);
  float shine = 0.7 * pow(max(dot(normal, normalize(kSun + view)), 0), 70);
  float sheen = 0.6 * pow(1 - clamp(dot(normal, view), 0, 1), 3);
  vec3 radiance = albedo * (0.04 + 1.3 * pow(sun, 4) + sheen) + shine * sqrt(albedo);
  color = vec4(white ? vec3(0.9) : 1 - exp(-1.25 * radiance), 1);
}
