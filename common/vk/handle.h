#pragma once

#include <cstdint>
#include <type_traits>

namespace underpass {

// A handle is a pointer or, if it is not dispatchable and pointers are narrow, an integer.
template <class Handle>
uint64_t handleBits(Handle handle) {
  if constexpr (std::is_pointer_v<Handle>) {
    return reinterpret_cast<uintptr_t>(handle);
  } else {
    return static_cast<uint64_t>(handle);
  }
}

}  // namespace underpass
