#pragma once

#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <vector>

// Both ends of Vulkan's count-then-fill calls.
namespace underpass {

template <class T, class Query>
VkResult fetchAll(std::vector<T>& items, Query query, const T& blank = {}) {
  uint32_t count = 0;
  VkResult result = query(&count, nullptr);
  if (result != VK_SUCCESS) return result;
  items.assign(count, blank);
  if (count > 0) result = query(&count, items.data());
  items.resize(count);
  return result;
}

template <class T>
VkResult handOut(const std::vector<T>& items, uint32_t* count, T* out) {
  const auto total = static_cast<uint32_t>(items.size());
  *count = out ? std::min(*count, total) : total;
  if (out) std::copy_n(items.begin(), *count, out);
  return *count < total ? VK_INCOMPLETE : VK_SUCCESS;
}

}  // namespace underpass
