#pragma once

#include <set>
#include <stdexcept>

#include "layer/core/instance.h"
#include "layer/core/objects.h"
#include "layer/core/open_recordings.h"
#include "layer/vk/command.h"
#include "layer/vk/stage_masks.h"

namespace underpass::layer {

class CommandBuffer;

// The commands that the layer intercepts on a device. hook.h fills it.
struct HookTable {
  DeviceDispatch entries{};       // Null where the application gets the driver's own pointer.
  std::set<const void*> claimed;  // The entries that do more than record their command.
};

// All but its objects and its services' own state is fixed once the services are attached.
struct Device {
  template <class Service>
  Service& service() const {
    Service* found = services.find<Service>();
    if (!found) throw std::logic_error("a description lacks a service under [uses]");
    return *found;
  }

  template <class Destroy, class Handle>
  Cleanup destroyer(Destroy destroy, Handle object) const {
    return Cleanup([=, device = handle] { destroy(device, object, nullptr); });
  }

  // Keeps from the driver those of these commands for which the test holds. They still count as
  // state. The test may give the driver others in their place.
  using Withholds = bool (*)(const CommandBuffer& buffer, const Command& command);
  static bool always(const CommandBuffer&, const Command&) { return true; }
  void withhold(CommandId id, Withholds test) { withheld[static_cast<size_t>(id)].push_back(test); }

  const Instance& instance;
  const Settings& settings = instance.settings;
  const Log& log = instance.log;
  const Offer offer;
  VkDevice handle;
  const PFN_vkGetDeviceProcAddr nextProcAddr;
  const DeviceDispatch driver;
  const bool hasAdvancedBlending;

  HookTable hooks;
  OpenRecordings openRecordings;
  mutable Objects objects;
  TypeMap services;
  StageMasks stageMasks;
  // Called before the driver begins a command buffer.
  std::vector<std::function<void(CommandBuffer&, VkCommandBufferBeginInfo&)>> onBegin;
  // Called before the driver ends one.
  std::vector<void (*)(CommandBuffer&)> onEnd;
  std::array<std::vector<Withholds>, kCommandCount> withheld;  // By command.
  mutable FirstTime isFirstWarning;
};

}  // namespace underpass::layer
