#pragma once

#include "layer/core/bound_state.h"
#include "layer/core/device.h"
#include "layer/vk/copier.h"

namespace underpass::layer {

using CommandSet = std::array<bool, kCommandCount>;  // By id.

// Keeps a list of the commands that the device intercepts. Each is forwarded to the driver at once,
// unless a holder defers it. Vulkan lets one thread at a time use a command buffer.
class CommandBuffer : public Object {
 public:
  static constexpr auto kType = VK_OBJECT_TYPE_COMMAND_BUFFER;

  // Decides when commands are forwarded.
  struct Holder {
    virtual ~Holder() = default;
    virtual void take(Command& command) = 0;
    virtual void end() = 0;
  };
  // Decides what the driver gets for a command that is forwarded.
  struct Encoder {
    virtual ~Encoder() = default;
    virtual void encode(const Command& command) = 0;
    // For when the driver has no state that counts.
    virtual void reset() = 0;
  };

  CommandBuffer(Device& device, VkCommandBuffer handle, VkCommandPool pool, uint32_t family,
                bool isSecondary);
  ~CommandBuffer() override;

  VkResult begin(VkCommandBufferBeginInfo info);
  VkResult end();
  VkResult reset(VkCommandBufferResetFlags flags);
  // Commands return nothing, so the first failure is logged and kept for vkEndCommandBuffer. Call
  // this while its exception is being handled.
  void fail() noexcept;

  // A command that lasts until the next recording, with copies of all that it points to.
  template <class T, class... Parameters>
  T& make(Parameters... parameters) {
    T& command = *new (arena.take(sizeof(T))) T{{T::kId}, parameters...};
    deepen(arena, command);
    return command;
  }
  // For the application's commands.
  template <std::derived_from<Command> T>
  void record(T& command) {
    if (defersAtOnce(T::kId)) return defer(command);
    handOver(command);
  }
  template <class T, class... Parameters>
  void record(Parameters... parameters) {
    record(make<T>(parameters...));
  }
  // The same for a direct draw or for constants, unless that takes more than copying them.
  template <class T, class... Parameters>
  bool tryToDefer(Parameters... parameters) {
    constexpr bool kHasValues = std::is_same_v<T, cmd::PushConstants>;
    const T given{{T::kId}, parameters...};
    size_t bytes = sizeof(T);
    if constexpr (kHasValues) bytes += given.size;
    if (!defersAtOnce(T::kId) || !arena.hasRoomFor(bytes)) return false;
    T* command = new (arena.take(bytes)) T{{T::kId}, parameters...};
    defer(*command);
    if constexpr (kHasValues) {
      command->pValues = command + 1;
      std::memcpy(static_cast<void*>(command + 1), given.pValues, given.size);
    }
    return true;
  }

  // For the holder.
  void defer(Command& command) {
    tail_->next = &command;
    tail_ = &command;
  }
  const Command* firstCommand() const { return head_.next; }
  const Command* firstDeferred() const { return forwarded_->next; }
  void forwardDeferred();
  // `areFollowed`: the caller has brought state() past them itself.
  void dropDeferred(bool areFollowed);

  // As of the last command that was forwarded, or is being.
  BoundState& state();
  // These give the driver that state again: all of it, and what a compute shader has disturbed.
  void restoreState();
  void restoreComputeState();
  // As much of a state command as binding and running a compute shader can undo. Null if none.
  const Command* computePartOf(const Command& command);
  // Straight to the driver, unless it is withheld from that.
  void play(const Command& command) const {
    for (const auto isWithheld : device.withheld[static_cast<size_t>(command.id)]) {
      if (isWithheld(*this, command)) return;
    }
    kindOf(command).play(device.driver, handle, command);
  }
  // Until the next recording.
  void keep(std::shared_ptr<const void> object) { kept_.push_back(std::move(object)); }
  void keep(Cleanup cleanup) { keep(std::make_shared<Cleanup>(std::move(cleanup))); }

  Device& device;
  VkCommandBuffer handle;  // The driver's. A service may have a recording go on in another.
  VkCommandPool pool;
  const uint32_t family;
  const bool isSecondary;

  // These start anew with each recording.
  VkCommandBufferUsageFlags usage = 0;
  Copier arena;
  TypeMap recordingData;
  std::unique_ptr<Holder> holder;
  std::unique_ptr<Encoder> encoder;
  const CommandSet* deferredAtOnce = nullptr;  // The holder need not see these for now.

 private:
  bool defersAtOnce(CommandId id) const {
    return deferredAtOnce && (*deferredAtOnce)[static_cast<size_t>(id)];
  }
  void forward(const Command& command) const;
  void handOver(Command& command);
  void keepNamedLayouts();

  VkCommandBuffer applicationHandle_;
  Command head_{};
  Command* tail_ = &head_;
  const Command* forwarded_ = &head_;
  const Command* followed_ = &head_;
  BoundState state_;
  std::vector<std::shared_ptr<const void>> kept_;
  VkResult result_ = VK_SUCCESS;
};

// Has the device's command buffers record these commands, unless a hook takes them.
void recordCommands(Device& device, std::span<const CommandId> commands);
void recordCommands(Device& device, bool (*isWanted)(const CommandKind&));
// Has all other commands go to CommandBuffer::handle.
void redirectCommands(Device& device);
// All that bind or push descriptors and constants. The newer ones are recorded in older forms.
void recordDescriptorCommands(Device& device);

struct UpdateTemplate : Object {
  static constexpr auto kType = VK_OBJECT_TYPE_DESCRIPTOR_UPDATE_TEMPLATE;

  VkPipelineBindPoint bindPoint;  // If it pushes.
  std::vector<VkDescriptorUpdateTemplateEntry> entries;
};

}  // namespace underpass::layer
