#version 450

layout(triangles, invocations = 4) in;
layout(triangle_strip, max_vertices = 3) out;

layout(location = 0) in vec3 tints[];
layout(location = 0) out vec3 tint;

void main() {
  for (int i = 0; i < 3; ++i) {
    gl_Position = gl_in[i].gl_Position;
    gl_ViewportIndex = gl_InvocationID;
    tint = tints[i];
    EmitVertex();
  }
}
