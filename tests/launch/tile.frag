#version 450

layout(location = 0) out mediump vec4 color;

void main() {
  uint marker = 0x5EED0000u;  // The application adds the tile's number.
  color = vec4(marker != 0u);
}
