// What a test of Wine's needs to build with MinGW alone, outside Wine's tree.
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define STANDALONE
#define __WINE_ALLOC_SIZE(...)
#define __WINE_MALLOC

const char* __wine_dbg_strdup(const char* text) { return strdup(text); }

static int is_chosen(const char* test) {
  const char* chosen = getenv("UNDERPASS_WINE_TEST");
  return !chosen || strcmp(chosen, test) == 0;
}

// The suite writes a line in pieces, and on stdout the validation layer's could come between them.
__attribute__((constructor)) static void report_to_file(void) {
  freopen("assertions.log", "w", stdout);
}
