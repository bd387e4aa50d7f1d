#pragma once

#include <functional>
#include <vector>

namespace underpass::layer {

struct Synchronization {
  std::vector<std::function<void()>> beforeSubmit;
};

}  // namespace underpass::layer
