#include "tests/fuzz/exercise.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  underpass::test::exerciseSettings({data, size});
  return 0;
}
