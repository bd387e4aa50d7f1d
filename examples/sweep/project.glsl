const vec3 kEye = vec3(0.5, 4.5, 2.0);

vec4 project(vec3 point) {
  const vec3 kLookAt = vec3(0, 0, 0.08);
  const float kZoom = 4.5;
  const float kNear = 3;
  const float kFar = 7;
  vec3 forward = normalize(kLookAt - kEye);
  vec3 right = normalize(cross(forward, vec3(0, 1, 0)));
  vec3 view = (point - kEye) * mat3(right, cross(forward, right), forward);
  return vec4(view.xy * kZoom, (view.z - kNear) * kFar / (kFar - kNear), view.z);
}
