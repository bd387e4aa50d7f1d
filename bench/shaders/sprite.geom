#version 450

layout(points) in;
layout(triangle_strip, max_vertices = 4) out;

layout(location = 0) in vec3 tints[];
layout(location = 0) out vec3 tint;

// Four pixels square.
const vec2 kHalfSize = 4 / vec2(1280, 720);

void main() {
  for (int i = 0; i < 4; ++i) {
    vec2 corner = vec2(i & 1, i >> 1);
    gl_Position = gl_in[0].gl_Position + vec4((2 * corner - 1) * kHalfSize, 0, 0);
    tint = tints[0] * vec3(corner, 1);
    EmitVertex();
  }
}
