#version 450
#extension GL_GOOGLE_include_directive : require
#include "scene.glsl"

layout(location = 0) in vec3 worldPosition;
layout(location = 1) in vec3 worldNormal;
layout(location = 0) out vec4 color;

void main() {
  vec3 normal = normalize(worldNormal);
  vec3 halfway = normalize(normalize(kEye - worldPosition) + kToLight);
  float shine = smoothstep(0.975, 0.99, dot(normal, halfway));
  color = vec4(skinAt(worldPosition) * light(normal) + coat.gloss * shine, 1);
}
