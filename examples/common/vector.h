#pragma once

#include <cmath>

namespace underpass::examples {

struct Vec3 {
  float x = 0, y = 0, z = 0;
};

inline Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
inline Vec3 operator*(Vec3 a, float scale) { return {a.x * scale, a.y * scale, a.z * scale}; }

inline float dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline Vec3 cross(Vec3 a, Vec3 b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
inline Vec3 normalize(Vec3 a) { return a * (1 / std::sqrt(dot(a, a))); }

// The half-space dot(normal, p) + offset >= 0, laid out as a vec4. The default holds every point.
struct Plane {
  Vec3 normal;
  float offset = 1;
};

inline Plane operator-(Plane plane) { return {plane.normal * -1, -plane.offset}; }

}  // namespace underpass::examples
