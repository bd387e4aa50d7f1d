// Cuts one primitive by its distances. What is left has corners that are weights of the old ones.

const uint kMostCorners = 11;

RemakeJob own;
uvec3 sources;  // The first words of its corners' records.
vec3 polygon[kMostCorners];
uint cornerCount;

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

void cut(vec3 distances, bool isClosed) {
  vec3 kept[kMostCorners];
  uint count = 0;
  for (uint i = 0; i < cornerCount; ++i) {
    const vec3 a = polygon[i];
    const vec3 b = polygon[(i + 1) % cornerCount];
    const float atA = weigh(a, distances);
    const float atB = weigh(b, distances);
    if (atA >= 0 && count < kMostCorners) kept[count++] = a;
    const bool crosses = (atA > 0 && atB < 0) || (atA < 0 && atB > 0);
    if (crosses && (isClosed || i == 0) && count < kMostCorners) {
      // From the inside out, whichever way the edge runs.
      const float t = max(atA, atB) / abs(atA - atB);
      kept[count++] = atA > 0 ? mix(a, b, t) : mix(b, a, t);
    }
  }
  polygon = kept;
  cornerCount = count;
}

// Returns how many primitives are left.
uint clipPrimitive(uint number) {
  const uint corners = own.corners;
  const uvec3 places = number * corners + uvec3(0, min(1, corners - 1), corners - 1);
  Words list = Words(own.source.indices);
  sources = 4 * own.slots * uvec3(list.at[places.x], list.at[places.y], list.at[places.z]);
  polygon[0] = vec3(1, 0, 0);
  polygon[1] = vec3(0, 1, 0);
  polygon[2] = vec3(0, 0, 1);
  cornerCount = corners;
  for (uint i = 0; i < own.clipping.cullCount; ++i) {
    if (all(lessThan(valuesAt(own.clipping.cullDistances + i), vec3(0)))) cornerCount = 0;
  }
  for (uint i = 0; i < own.clipping.clipCount; ++i) {
    const float kLargest = 1.2676506e30;  // Shaders write infinity to mean "far away".
    cut(clamp(valuesAt(own.clipping.clipDistances + i), -kLargest, kLargest), corners == 3);
  }
  return cornerCount < corners ? 0 : min(cornerCount - corners + 1, own.parts);
}
