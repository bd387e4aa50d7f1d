// What the test driver's files share.
#pragma once

#include <vulkan/vulkan_core.h>

#include <array>
#include <functional>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tests/support/test_driver/journal.h"
#include "tests/support/test_driver/played.h"

namespace underpass::test::driver {

// The next link's commands. They are fetched at creation, because afterwards the loader answers
// for some of them with the top of the chain.
using Commands = std::map<std::string_view, PFN_vkVoidFunction>;

struct Instance {
  VkInstance handle{};
  PFN_vkGetInstanceProcAddr nextProcAddr{};
  Commands next;
  Played played;
  uint32_t apiVersion = 0;  // The application's.
};

struct SetLayout {
  VkDescriptorSetLayoutCreateFlags flags = 0;
  std::vector<VkDescriptorSetLayoutBinding> bindings;
};

// One of a device's limits, though it is none of Vulkan's.
constexpr std::string_view kSpirvMinorVersion = "the newest SPIR-V";

struct FreedAddresses {
  std::set<VkDeviceMemory> memories;  // These three have or use addresses.
  std::set<VkPipeline> pipelines;
  std::map<VkCommandBuffer, std::optional<int>> commands;  // With `frees` at their last submission.
  std::map<std::pair<VkCommandBuffer, VkPipelineBindPoint>, VkPipeline> bound;
  int frees = 0;
};

// Which accesses reach something else when they are out of range.
struct Laxness {
  bool buffers = false;
  bool levels = false;
  bool texels = false;
};

struct PlayedQueue {
  void* dispatch;
  VkQueue real;
};

struct Device {
  PFN_vkGetDeviceProcAddr nextProcAddr{};
  Commands next;  // These lead through failureHooks().
  Commands belowFailures;
  Played played;
  Limits limits;
  // The real driver's, also where the played one lacks them.
  PFN_vkCmdBeginConditionalRenderingEXT beginPredicate{};
  PFN_vkCmdEndConditionalRenderingEXT endPredicate{};
  std::mutex mutex;
  std::set<VkCommandBuffer> predicated;
  // Whether a divisor is other than 1. Only pipelines with static vertex input are listed.
  std::map<VkPipeline, bool> pipelineDivides;
  std::map<VkCommandBuffer, bool> commandsDivide;
  std::map<VkDescriptorSetLayout, SetLayout> setLayouts;
  std::map<VkDescriptorUpdateTemplate, std::vector<VkDescriptorUpdateTemplateEntry>> templates;
  std::map<VkShaderModule, std::vector<uint32_t>> modules;
  std::map<VkDeviceMemory, VkDeviceSize> allocations;
  std::map<VkBuffer, VkDeviceSize> bufferSizes;
  Laxness lax;
  FreedAddresses freedAddresses;
  std::array<PlayedQueue, 2> queues;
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
std::span<const Hook> formatHooks();
std::span<const Hook> shaderHooks();
std::span<const Hook> commandHooks();
std::span<const Hook> resourceHooks();
std::span<const Hook> layoutHooks();
std::span<const Hook> descriptorHooks();
std::span<const Hook> familyHooks();
std::span<const Hook> queueHooks();
std::span<const Hook> memoryHooks();
std::span<const Hook> failureHooks();

// Whether this is the call that the journal wants to fail.
bool failsNow(const char* command);
void countLive(const char* kind, int change);

// False, after reporting a violation, if something lacking is asked for.
bool acceptDevice(const Played& played, const VkDeviceCreateInfo& info);

Limits limitsOf(VkPhysicalDevice gpu, const VkDeviceCreateInfo& info);

// Calls `write` under a lock, if a test has started the journal.
void record(const std::function<void(Journal&)>& write);
// Prints and records "<command> uses <what>", and then the detail in parentheses.
void reportViolation(std::string_view command, std::string_view what,
                     const std::string& detail = "");

template <typename T>
T* findInChain(const void* chain, VkStructureType type) {
  auto* node = static_cast<VkBaseOutStructure*>(const_cast<void*>(chain));
  while (node && node->sType != type) node = node->pNext;
  return reinterpret_cast<T*>(node);
}

}  // namespace underpass::test::driver
