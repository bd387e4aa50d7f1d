#version 450

layout(vertices = 4) out;

layout(binding = 0) uniform Detail { float level; };

void main() {
  gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
  gl_TessLevelOuter[gl_InvocationID] = level;
  if (gl_InvocationID < 2) gl_TessLevelInner[gl_InvocationID] = level;
}
