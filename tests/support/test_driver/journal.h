// What reached the test driver, for tests that run in its process.
#pragma once

#include <vulkan/vulkan_core.h>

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
};

using ReceivedPipeline = std::vector<ReceivedStage>;

// Each list is in order of arrival. Read it only while no other thread is inside Vulkan.
struct Journal {
  std::vector<std::string> violations;
  std::vector<ReceivedInstance> instances;
  std::vector<ReceivedDevice> devices;
  std::vector<std::vector<uint32_t>> modules;
  std::vector<ReceivedPipeline> pipelines;
};

// Exported by the test driver, which records nothing until this is called.
using StartJournal = Journal* (*)();
constexpr const char* kStartJournalSymbol = "underpassTestDriverStartJournal";

}  // namespace underpass::test
