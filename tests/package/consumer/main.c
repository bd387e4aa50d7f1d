#include <stdio.h>
#include <underpass/clip_planes.h>

int main(void) { return puts(VK_UNDERPASS_CLIP_PLANES_EXTENSION_NAME) < 0; }
