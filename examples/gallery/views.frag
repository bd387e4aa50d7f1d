#version 450

layout(location = 0) in vec3 modelPosition;
layout(location = 1) in vec3 viewNormal;
layout(location = 2) flat in int view;
layout(location = 0) out vec4 color;
layout(binding = 1) uniform sampler2D pattern;

const vec3 kInks[] = {vec3(0.05, 0.5, 0.9), vec3(0.1, 0.8, 0.4), vec3(0.9, 0.45, 0.05)};

void main() {
  const vec3 normal = normalize(viewNormal);
  const vec3 painted = texture(pattern, modelPosition.xz * 0.5 + 0.5).rgb;
  const float light = 0.1 + 0.9 * max(dot(normal, vec3(-0.3, -0.6, -0.74)), 0);
  color = vec4(view < 3 ? kInks[view] * (0.55 - 0.45 * normal.z) : painted * light, 1);
}
