#version 450

// A sprite whose number of vertices no analysis can tell, so that its output must be stored.

layout(points) in;
layout(triangle_strip, max_vertices = 64) out;

layout(location = 0) in vec3 tints[];
layout(location = 0) out vec3 tint;

const vec2 kHalfSize = 4 / vec2(1280, 720);

void main() {
  for (int i = 0; i < int(4 * gl_in[0].gl_Position.w); ++i) {
    vec2 corner = vec2(i & 1, i >> 1);
    gl_Position = gl_in[0].gl_Position + vec4((2 * corner - 1) * kHalfSize, 0, 0);
    tint = tints[0] * vec3(corner, 1);
    EmitVertex();
  }
}
