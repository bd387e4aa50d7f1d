// What both stages know, which is nothing of clipping. Draw mirrors main.cpp.

const vec3 kEye = vec3(0.5, 4.5, 2.0);

layout(binding = 0) uniform Strip { uint panelCount; };

layout(push_constant) uniform Draw {
  uint panel;
  bool white;
};
