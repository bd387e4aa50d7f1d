#version 450

// It lies in front of the tiles, but all of it that is in the viewport is clipped away.
void main() {
  gl_Position = vec4(gl_VertexIndex % 2 * 4 - 1, gl_VertexIndex / 2 * 4 - 1, 0.25, 1);
  gl_ClipDistance[0] = gl_Position.x - 2;
}
