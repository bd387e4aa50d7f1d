#version 450

layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;

layout(location = 0) in vec3 tints[];
layout(location = 0) out vec3 tint;

void main() {
  for (int i = 0; i < 3; ++i) {
    gl_Position = gl_in[i].gl_Position;
    tint = tints[i];
    EmitVertex();
  }
}
