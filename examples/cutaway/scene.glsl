// What both stages know. The structs mirror planet.cpp.

const vec3 kEye = vec3(1.35, 2.6, 5.1);
const int kShellCount = 3;

struct Shell {
  vec4 notch[3];
  float innerRadius;
  float outerRadius;
};

layout(binding = 0) uniform Scene { Shell shells[kShellCount]; };

layout(push_constant) uniform Part {
  vec3 front;
  float bands;
  vec3 back;
  float glow;
  vec4 clip[3];
  vec4 cull;
} part;

float distanceTo(vec4 plane, vec3 point) { return dot(plane, vec4(point, 1)); }
