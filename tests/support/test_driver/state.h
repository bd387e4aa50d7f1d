// What the test driver's files share.
#pragma once

#include <vulkan/vulkan_core.h>

#include <functional>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tests/support/test_driver/journal.h"

namespace underpass::test::driver {

// The items of UNDERPASS_TEST_HIDE.
struct Hidden {
  bool clipDistance = false;
  bool cullDistance = false;
  bool sampleRateShading = false;
  bool demote = false;
  bool drawParameters = false;
  bool deviceAddresses = false;
  bool varyingsAbove64 = false;
  bool geometry = false;
  bool tessellation = false;
  bool layerOutput = false;
  bool stagePointSize = false;  // Goes with the last of the two stages.
};

// The next link's commands. They are fetched at creation, because afterwards the loader answers
// for some of them with the top of the chain.
using Commands = std::map<std::string_view, PFN_vkVoidFunction>;

struct Instance {
  VkInstance handle{};
  PFN_vkGetInstanceProcAddr nextProcAddr{};
  Commands next;
  Hidden hidden;
};

struct Device {
  PFN_vkGetDeviceProcAddr nextProcAddr{};
  Commands next;  // These lead through failureHooks().
  Commands belowFailures;
  Hidden hidden;
  std::mutex mutex;
  std::map<VkShaderModule, std::vector<uint32_t>> modules;
};

Instance& instanceOf(const void* dispatchable);
Device& deviceOf(const void* dispatchable);

#define UNDERPASS_NEXT(owner, command) reinterpret_cast<PFN_##command>((owner).next.at(#command))

struct Hook {
  const char* name;
  PFN_vkVoidFunction function;
};

#define UNDERPASS_HOOK(command, function) \
  Hook { #command, reinterpret_cast < PFN_vkVoidFunction>(static_cast <PFN_##command>(function)) }

std::span<const Hook> queryHooks();
std::span<const Hook> shaderHooks();
std::span<const Hook> commandHooks();
std::span<const Hook> failureHooks();

// Whether this is the call that the journal wants to fail.
bool failsNow(const char* command);
void countLive(const char* kind, int change);

// False, after reporting a violation, if something hidden is asked for.
bool acceptDevice(const Hidden& hidden, const VkDeviceCreateInfo& info);

// Calls `write` under a lock, if a test has started the journal.
void record(const std::function<void(Journal&)>& write);
void reportViolation(const std::string& text);

template <typename T>
T* findInChain(const void* chain, VkStructureType type) {
  auto* node = static_cast<VkBaseOutStructure*>(const_cast<void*>(chain));
  while (node && node->sType != type) node = node->pNext;
  return reinterpret_cast<T*>(node);
}

}  // namespace underpass::test::driver
