// What reached the test driver, for tests that run in its process.
#pragma once

#include <vulkan/vulkan_core.h>

#include <map>
#include <string>
#include <vector>

namespace underpass::test {

struct ReceivedInstance {
  std::vector<std::string> callers;  // The binaries on the call stack, outermost first.
  bool lastLayer = false;
};

struct ReceivedDevice {
  VkPhysicalDeviceFeatures features{};
  bool demote = false;
  std::vector<std::string> extensions;
  std::vector<VkStructureType> chain;
};

struct ReceivedStage {
  VkShaderStageFlagBits stage{};
  std::vector<uint32_t> code;
  uint32_t viewMask = 0;  // Of its pipeline, for dynamic rendering.
  VkPipelineRobustnessBufferBehaviorEXT vertexInputs{};
  VkPipelineCache cache{};  // That its pipeline was created with.
};

using ReceivedPipeline = std::vector<ReceivedStage>;

struct ReceivedRendering {
  VkRenderingFlags flags = 0;
  std::vector<VkRenderingAttachmentInfo> attachments;  // Colours, then depth and stencil if given.
};

// Of the first memory barrier in a vkCmdPipelineBarrier.
struct ReceivedBarrier {
  VkPipelineStageFlags from = 0;
  VkPipelineStageFlags to = 0;
  VkAccessFlags accessed = 0;
};

// The layer never makes this error up, so it can only come back by being passed on.
constexpr VkResult kInjectedError = VK_ERROR_VALIDATION_FAILED_EXT;

// Each list is in order of arrival. Read it only while no other thread is inside Vulkan.
struct Journal {
  std::vector<std::string> violations;
  std::vector<ReceivedInstance> instances;
  std::vector<ReceivedDevice> devices;
  std::vector<std::vector<uint32_t>> modules;
  std::vector<ReceivedPipeline> pipelines;
  std::vector<ReceivedRendering> renderings;
  std::map<std::string, int> liveObjects;  // By kind, if there are any.
  int barriers = 0;                        // Pipeline barrier commands recorded.
  ReceivedBarrier lastBarrier;
  int dispatches = 0;  // Direct and indirect.
  int passes = 0;      // Of either kind.
  int fenceWaits = 0;
  uint64_t scratchBytes = 0;  // Of the buffers for storage and indices, and not for vertices.
  int draws = 0;              // Commands of any kind.

  // A test sets this. It counts down with each call that can fail, and the call at 0 does.
  int callsBeforeFailure = -1;
  std::string failedCommand;
  // And this. A larger allocation fails for lack of device memory, and the others take from it.
  uint64_t memoryLeft = UINT64_MAX;
};

// Exported by the test driver, which records nothing until this is called.
using StartJournal = Journal* (*)();
constexpr const char* kStartJournalSymbol = "underpassTestDriverStartJournal";

// Also exported: whether the driver that the environment describes lacks what has this name.
using Lacks = bool (*)(const char* name);
constexpr const char* kLacksSymbol = "underpassTestDriverLacks";

}  // namespace underpass::test
