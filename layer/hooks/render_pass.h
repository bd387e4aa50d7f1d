#pragma once

#include "layer/hooks/hook.h"

namespace underpass::layer {

// recipeHooks() includes these.
std::span<const Hook> renderPassHooks();

}  // namespace underpass::layer
