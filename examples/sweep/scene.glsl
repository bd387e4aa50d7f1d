// What both stages know, which is nothing of clipping. Draw mirrors main.cpp.

#include "project.glsl"

layout(binding = 0) uniform Strip { uint panelCount; };

layout(push_constant) uniform Draw {
  uint panel;
  bool white;
};
