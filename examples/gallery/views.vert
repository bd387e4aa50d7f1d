#version 450
#extension GL_ARB_shader_viewport_layer_array : require

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 0) out vec3 modelPosition;
layout(location = 1) out vec3 viewNormal;
layout(location = 2) flat out int view;

const float kTilts[] = {1.5, 0.13, 0.6, 0.85};

vec3 turned(vec3 point) {
  const float c = cos(kTilts[gl_InstanceIndex]), s = sin(kTilts[gl_InstanceIndex]);
  return vec3(point.x, s * point.z - c * point.y, -s * point.y - c * point.z);
}

void main() {
  modelPosition = position;
  viewNormal = turned(normal);
  view = gl_ViewportIndex = gl_InstanceIndex;
  const vec3 seen = turned(position);
  gl_Position = vec4(seen.xy, 0.5 + 0.4 * seen.z, 1.1 + 0.2 * seen.z);
}
