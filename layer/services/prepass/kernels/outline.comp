#version 450
#extension GL_GOOGLE_include_directive : require

// Does to one triangle all that comes before its polygon mode, and writes its edges or corners.
// Each has the triangle's flat values, facing and depth bias.

#define JOB OutlineJob
#include "layer/services/compute/common.glsl"
#include "clipper.glsl"

layout(local_size_x = kGroupSize) in;
layout(constant_id = 0) const uint kKind = 0;

layout(buffer_reference, buffer_reference_align = 4) readonly buffer Scales { ViewportScale at[]; };

Outlining state;
ViewportScale viewport;
mat3x4 positions;

bool has(uint flag) { return (state.flags & flag) != 0; }

// Of its plane in normalized coordinates. This holds for corners behind the eye too.
vec3 normal() {
  vec4 a = positions[0], b = positions[1], c = positions[2];
  if (b.w > a.w && b.w >= c.w) {
    a = positions[1], b = positions[2], c = positions[0];
  } else if (c.w > a.w) {
    a = positions[2], b = positions[0], c = positions[1];
  }
  const vec3 origin = a.xyz / a.w;
  precise const vec3 first = b.xyz - origin * b.w;
  precise const vec3 second = c.xyz - origin * c.w;
  precise const vec3 product = first.yzx * second.zxy - first.zxy * second.yzx;
  return product;
}

vec4 positionAt(vec3 weights) { return positions * weights; }

float depthOf(vec4 position) {
  return position.z / position.w * viewport.depthScale + viewport.depthOffset;
}

float biasOf(vec3 plane) {
  const vec2 slopes = plane.xy / vec2(viewport.halfWidth, viewport.halfHeight);
  const float slope = plane.z == 0 ? 0 : max(abs(slopes.x), abs(slopes.y)) * abs(viewport.depthScale / plane.z);
  float unit = 1;
  if (has(kBiasFollowsExponent)) {
    float deepest = 0;
    for (uint i = 0; i < cornerCount; ++i) deepest = max(deepest, abs(depthOf(positionAt(polygon[i]))));
    unit = uintBitsToFloat(floatBitsToUint(deepest) & 0x7F800000);
  }
  const float bias = slope * state.slopeBias + unit * state.constantBias;
  return state.biasClamp > 0 ? min(bias, state.biasClamp) : state.biasClamp < 0 ? max(bias, state.biasClamp) : bias;
}

void addBias(uint vertex, vec4 position, float bias) {
  const float scaled = position.z * viewport.depthScale + position.w * (viewport.depthOffset + bias);
  float z = scaled * viewport.drawnScale + position.w * viewport.drawnOffset;
  if (has(kClipsDepth)) z = clamp(z, state.nearest * position.w, position.w);
  words(own.target.records)[4 * vertex * own.slots + own.clipping.position + 2] = floatBitsToUint(z);
}

// The same as writing each of them, where nothing is cut.
void copyCorners(uint first) {
  Slots records = Slots(own.source.records);
  for (uint slot = 0; slot < own.slots; ++slot) {
    const uvec3 from = sources / 4 + slot;
    const uvec4 a = records.at[from.x], b = records.at[from.y], c = records.at[from.z];
    const uint blends = words(own.blends)[rowOf(slot, own.slots)];
    const bvec4 varies = notEqual(uvec4(blends) >> uvec4(0, 2, 4, 6) & 3, uvec4(kFlat));
    const uvec4 provoked = (own.flags & kProvokesLast) != 0 ? c : a;
    slotsAt(own.target.records)[first * own.slots + slot] = mix(provoked, a, varies);
    slotsAt(own.target.records)[(first + 1) * own.slots + slot] = mix(provoked, b, varies);
    slotsAt(own.target.records)[(first + 2) * own.slots + slot] = mix(provoked, c, varies);
  }
}

void main() {
  const uint number = gl_GlobalInvocationID.x;
  own = job.remake;
  state = job.outlining;
  const uint primitives = primitivesIn(own.total);
  if (number >= own.count) return;
  words(own.counts)[number] = 0;
  if (number >= primitives) return;

  loadPrimitive(number);
  for (uint i = 0; i < 3; ++i) {
    positions[i] = uintBitsToFloat(slotsAt(own.source.records)[(sources[i] + own.clipping.position) / 4]);
  }
  const uint provoking = (own.flags & kProvokesLast) != 0 ? sources.z : sources.x;
  viewport = Scales(state.viewports).at[rowOf(viewportOf(own.source.records, provoking, state.viewport), state.viewportCount)];
  const vec3 plane = normal();
  const float area = -plane.z * sign(viewport.halfWidth * viewport.halfHeight);
  const bool isFront = has(kFrontIsClockwise) ? area < 0 : area > 0;
  if (has(isFront ? kCullsFront : kCullsBack)) return;

  const bool mayCut = (kKind & kMayCut) != 0;
  const uint first = number * own.parts;
  if (mayCut) {
    applyDistances();
    if (has(kClipsDepth)) {
      const vec3 z = valuesAt(own.clipping.position + 2), w = valuesAt(own.clipping.position + 3);
      cut(z - state.nearest * w, true, false);
      cut(w - z, true, false);
    }
    cornerCount = cornerCount < 3 ? 0 : min(cornerCount, own.parts);
    const float bias = has(kIsBiased) ? biasOf(plane) : 0;
    for (uint i = 0; i < cornerCount; ++i) {
      writeVertex(first + i, polygon[i]);
      if (has(kIsBiased)) addBias(first + i, positionAt(polygon[i]), bias);
    }
  } else {
    copyCorners(first);
  }

  const uint corners = mayCut ? cornerCount : 3;
  // As a float, since lavapipe's stipple flushes small integers to zero.
  const uint facing = floatBitsToUint(float(isFront));
  uint count = 0;
  for (uint i = 0; i < corners; ++i) {
    words(own.target.records)[4 * (first + i) * own.slots + state.facing] = facing;
    if ((kKind & kMakesPoints) != 0) {
      if ((hiddenCorners >> i & 1) == 0) words(own.target.indices)[first + count++] = first + i;
      continue;
    }
    // Vulkan leaves their order open. As in lavapipe, the edge that closes a triangle comes first.
    const uint start = (i == 0 ? corners : i) - 1;
    if ((hiddenEdges >> start & 1) != 0) continue;
    words(own.target.indices)[2 * (first + count)] = first + start;
    words(own.target.indices)[2 * (first + count++) + 1] = first + i;
  }
  words(own.counts)[number] = count;
}
