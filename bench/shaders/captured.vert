#version 450

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(xfb_buffer = 0) out gl_PerVertex { layout(xfb_offset = 0) vec4 gl_Position; };
layout(location = 0, xfb_buffer = 0, xfb_offset = 16) out vec3 tint;

layout(push_constant) uniform Object { mat4 transform; };

void main() {
  gl_Position = transform * vec4(position, 1);
  tint = abs(normal);
}
