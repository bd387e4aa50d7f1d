#version 450
#extension GL_GOOGLE_include_directive : require

// Lets one draw of a counted multi-draw be made by itself.

#define JOB GateJob
#include "layer/services/compute/common.glsl"

layout(local_size_x = 1) in;

void main() { words(job.target)[0] = uint(words(job.drawCount)[0] > job.drawIndex); }
