#version 450
#extension GL_GOOGLE_include_directive : require
#include "scene.glsl"

layout(location = 0) in vec3 worldPosition;
layout(location = 1) in vec3 worldNormal;
layout(location = 0) out vec4 color;

const float kPi = 3.14159265;
const float kRoughness = 0.4;

float distribution(float alongHalf) {
  float squared = kRoughness * kRoughness;
  float spread = alongHalf * alongHalf * (squared - 1) + 1;
  return squared / (kPi * spread * spread);
}

float masking(float cosine) { return cosine / mix(cosine, 1, kRoughness / 2); }

vec3 reflected(vec3 albedo, vec3 normal, vec3 toEye, vec3 toLight) {
  vec3 halfway = normalize(toEye + toLight);
  float lit = max(dot(normal, toLight), 0);
  float seen = max(dot(normal, toEye), 0);
  float fresnel = mix(pow(1 - clamp(dot(halfway, toEye), 0, 1), 5), 1, 0.04);
  float shine = distribution(max(dot(normal, halfway), 0)) * masking(lit) * masking(seen);
  return lit * mix(albedo / kPi, vec3(shine / (4 * lit * seen + 0.001)), fresnel);
}

void main() {
  vec3 normal = normalize(worldNormal);
  vec3 toEye = normalize(vec3(0, 0, -3) - worldPosition);
  vec3 albedo = 0.5 + 0.4 * sin(5 * worldPosition);
  vec3 radiance = albedo * kSalt;
  for (int i = 0; i < 4; ++i) {
    vec3 toLight = lights[i].xyz - worldPosition;
    radiance += reflected(albedo, normal, toEye, normalize(toLight)) * lights[i].w /
                dot(toLight, toLight);
  }
  color = vec4(radiance / (1 + radiance), 1);
}
