#version 450

// Raises hills, and tints them by their slope.

layout(quads, equal_spacing) in;

layout(location = 0) out vec3 tint;

void main() {
  vec2 place = mix(mix(gl_in[0].gl_Position.xy, gl_in[1].gl_Position.xy, gl_TessCoord.x),
                   mix(gl_in[2].gl_Position.xy, gl_in[3].gl_Position.xy, gl_TessCoord.x),
                   gl_TessCoord.y);
  vec2 wave = sin(7 * place);
  vec2 slope = cos(7 * place) * wave.yx;
  float height = 0.08 * wave.x * wave.y;
  gl_Position = vec4(place.x, 0.9 * place.y - height, 0.5 - 0.4 * place.y, 1);
  tint = 0.5 + 0.4 * normalize(vec3(slope, 1));
}
