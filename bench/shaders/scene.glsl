// The benchmark changes this in the compiled code, to make ever new shaders.
const float kSalt = 0.0123;

layout(binding = 0) uniform Scene {
  vec4 plane;
  vec4 lights[4];  // Position and power.
  mat4 viewProjection;
  mat4 bones[4];
};
