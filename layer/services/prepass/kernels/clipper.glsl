// Cuts one primitive by its distances. What is left has corners that are weights of the old ones.

const uint kMostCorners = 13;

RemakeJob own;
uvec3 sources;  // The first words of its corners' records.
vec3 polygon[kMostCorners];
uint cornerCount;
// A bit for each corner that an unseen cut has made, and for each edge from there along that cut.
uint hiddenCorners, hiddenEdges;

vec3 valuesAt(uint word) {
  Words records = Words(own.source.records);
  const uvec3 places = sources + word;
  return uintBitsToFloat(uvec3(records.at[places.x], records.at[places.y], records.at[places.z]));
}

// A corner without weight adds nothing, not even a NaN. Neighbours get the same sum on their edge.
float weigh(vec3 weights, vec3 values) {
  precise const vec3 terms = weights * mix(values, vec3(0), equal(weights, vec3(0)));
  precise const float sum = terms.x + terms.y + terms.z;
  return sum;
}

void cut(vec3 distances, bool isClosed, bool isSeen) {
  vec3 kept[kMostCorners];
  uint count = 0;
  uvec2 hidden = uvec2(0);
  for (uint i = 0; i < cornerCount; ++i) {
    const vec3 a = polygon[i];
    const vec3 b = polygon[(i + 1) % cornerCount];
    const float atA = weigh(a, distances);
    const float atB = weigh(b, distances);
    const uint hidesEdge = hiddenEdges >> i & 1;
    if (atA >= 0 && count < kMostCorners) {
      hidden |= uvec2(hiddenCorners >> i & 1, hidesEdge | uint(!isSeen && atA == 0 && atB < 0)) << count;
      kept[count++] = a;
    }
    const bool crosses = (atA > 0 && atB < 0) || (atA < 0 && atB > 0);
    if (crosses && (isClosed || i == 0) && count < kMostCorners) {
      hidden |= uvec2(!isSeen, atA > 0 ? uint(!isSeen) : hidesEdge) << count;
      // From the inside out, whichever way the edge runs.
      const float t = max(atA, atB) / abs(atA - atB);
      kept[count++] = atA > 0 ? mix(a, b, t) : mix(b, a, t);
    }
  }
  polygon = kept;
  cornerCount = count;
  hiddenCorners = hidden.x;
  hiddenEdges = hidden.y;
}

void loadPrimitive(uint number) {
  const uint corners = own.corners;
  const uvec3 places = number * corners + uvec3(0, min(1, corners - 1), corners - 1);
  Words list = Words(own.source.indices);
  sources = 4 * own.slots * uvec3(list.at[places.x], list.at[places.y], list.at[places.z]);
  polygon[0] = vec3(1, 0, 0);
  polygon[1] = vec3(0, 1, 0);
  polygon[2] = vec3(0, 0, 1);
  cornerCount = corners;
  hiddenCorners = hiddenEdges = 0;
}

void applyDistances() {
  for (uint i = 0; i < own.clipping.cullCount; ++i) {
    if (all(lessThan(valuesAt(own.clipping.cullDistances + i), vec3(0)))) cornerCount = 0;
  }
  for (uint i = 0; i < own.clipping.clipCount; ++i) {
    const float kLargest = 1.2676506e30;  // Shaders write infinity to mean "far away".
    cut(clamp(valuesAt(own.clipping.clipDistances + i), -kLargest, kLargest), own.corners == 3, true);
  }
}

void writeVertex(uint vertex, vec3 weights) {
  const vec3 w = weights * valuesAt(own.clipping.position + 3);
  const bool isCorner = max(weights.x, max(weights.y, weights.z)) == 1;
  const vec3 onScreen = isCorner ? weights : w / (w.x + w.y + w.z);
  // The end of a line may start the next, and provoke that.
  const bool takesLast = own.corners == 2 && isCorner ? weights.x == 0 : (own.flags & kProvokesLast) != 0;
  Slots records = Slots(own.source.records);
  for (uint slot = 0; slot < own.slots; ++slot) {
    const uvec3 from = sources / 4 + slot;
    const uvec4 a = records.at[from.x], b = records.at[from.y], c = records.at[from.z];
    const uint blends = words(own.blends)[rowOf(slot, own.slots)];
    uvec4 value = takesLast ? c : a;
    for (uint i = 0; i < 4; ++i) {
      const uint blend = blends >> 2 * i & 3;
      const vec3 values = uintBitsToFloat(uvec3(a[i], b[i], c[i]));
      if (blend != kFlat) value[i] = floatBitsToUint(weigh(blend == kSmooth ? weights : onScreen, values));
    }
    slotsAt(own.target.records)[vertex * own.slots + slot] = value;
  }
}
