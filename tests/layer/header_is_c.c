/* The build fails unless the application's header is plain C99. */
#include <underpass/clip_planes.h>
