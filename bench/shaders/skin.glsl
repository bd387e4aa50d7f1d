#include "scene.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 0) out vec3 worldPosition;
layout(location = 1) out vec3 worldNormal;

void skin() {
  vec4 weights = abs(normal.xyzx) + kSalt;
  weights /= dot(weights, vec4(1));
  mat4 model = bones[0] * weights.x + bones[1] * weights.y + bones[2] * weights.z +
               bones[3] * weights.w;
  vec4 world = model * vec4(position, 1);
  worldPosition = world.xyz;
  worldNormal = normalize(mat3(model) * normal);
  gl_Position = viewProjection * world;
}
