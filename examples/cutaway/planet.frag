#version 450
#extension GL_GOOGLE_include_directive : require
#include "scene.glsl"

layout(location = 0) in vec3 worldPosition;
layout(location = 1) in vec3 worldNormal;
layout(location = 0) out vec4 color;

const vec3 kSun = normalize(vec3(0.55, 0.72, 0.62));
const vec3 kSunColor = vec3(1.55, 1.45, 1.32);
const vec3 kCoreColor = vec3(1.0, 0.50, 0.16);

// Positive inside the notch, negative in what is left of the shell.
float depthInNotch(int shell, vec3 point) {
  return min(min(distanceTo(shells[shell].notch[0], point),
                 distanceTo(shells[shell].notch[1], point)),
             distanceTo(shells[shell].notch[2], point));
}

// Sunlight reaches a point only if it comes in through the notch of each shell in its way.
float sunlight(vec3 point) {
  float along = dot(point, kSun);
  float missSquared = dot(point, point) - along * along;
  float light = 1;
  for (int i = 0; i < kShellCount; ++i) {
    float radius = shells[i].outerRadius;
    float travel = sqrt(max(radius * radius - missSquared, 0)) - along;
    if (missSquared < radius * radius && travel > 0.01) {
      float blur = 0.07 * travel;
      float throughNotch = smoothstep(-blur, blur, depthInNotch(i, point + kSun * travel) + blur);
      float pastLimb = smoothstep(radius - blur, radius, sqrt(max(missSquared, 0)));
      light *= max(throughNotch, pastLimb);
    }
  }
  return light;
}

// Wavy belts of cloud, from 0 to 1.
float belts(vec3 point) {
  float latitude = point.y + 0.016 * sin(9 * point.x + 17 * point.y) +
                   0.010 * sin(15 * point.z - 23 * point.y);
  return smoothstep(-1.2, 1.9, sin(17 * latitude) + 0.6 * sin(41 * latitude + 1) +
                                   0.3 * sin(97 * latitude));
}

void main() {
  vec3 normal = normalize(gl_FrontFacing ? worldNormal : -worldNormal);
  vec3 toEye = normalize(kEye - worldPosition);
  float facing = clamp(dot(normal, toEye), 0, 1);
  float radius = length(worldPosition);

  vec3 albedo = part.back;
  if (gl_FrontFacing) {
    albedo = mix(part.front, vec3(0.30, 0.66, 0.90), 0.7 * part.bands * belts(worldPosition));
  }

  vec3 sun = kSunColor * sunlight(worldPosition);
  vec3 sky = mix(vec3(0.03, 0.03, 0.08), vec3(0.16, 0.21, 0.34), 0.5 + 0.5 * normal.y);
  float towardCore = max(0.15 - dot(normal, worldPosition) / radius, 0);
  vec3 light = sun * max(dot(normal, kSun), 0) + sky * min(radius * radius, 1) +
               kCoreColor * towardCore * 0.22 / (radius * radius);
  vec3 shine = 0.22 * sun * pow(max(dot(normal, normalize(kSun + toEye)), 0), 48);
  vec3 haze = gl_FrontFacing ? part.bands * vec3(0.10, 0.32, 0.75) * pow(1 - facing, 3) : vec3(0);
  vec3 glow = part.front * (1.1 + 5 * facing * facing) + 0.9 * pow(facing, 6);

  vec3 radiance = mix(albedo * light + shine + haze, glow, part.glow);
  color = vec4(1 - exp(-1.25 * radiance), 1);
}
