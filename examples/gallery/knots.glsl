#extension GL_ARB_shader_draw_parameters : require
#include "examples/sweep/project.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 0) out vec3 modelPosition;
layout(location = 1) out vec3 modelNormal;

// A draw's first instance chooses its quarter of the picture.
void place() {
  modelPosition = position;
  modelNormal = normal;
  gl_Position = project(position);
  vec2 quarter = vec2(gl_BaseInstanceARB % 2, gl_BaseInstanceARB / 2) - 0.5;
  gl_Position.xy = gl_Position.xy / 2 + quarter * gl_Position.w;
}
