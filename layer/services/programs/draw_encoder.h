#pragma once

#include <atomic>

#include "layer/core/command_buffer.h"
#include "layer/services/programs/program.h"

namespace underpass::layer {

struct Programs {
  // Has the driver get these draws as plain indirect ones. That needs the pre-pass.
  void gate(std::initializer_list<CommandId> draws) {
    for (const CommandId id : draws) areGated[static_cast<size_t>(id)] = true;
  }

  CommandSet areGated{};
  std::atomic<bool> hasPipelines = false;  // With a program. Until then, binds look nothing up.
  // Null until the application has bound enough for a draw.
  std::shared_ptr<const Program> (*ofBoundShaders)(CommandBuffer& buffer) = nullptr;
};

// Null unless it binds a graphics pipeline with one.
const Program* programBoundBy(const Command& command);

// At each draw it binds the variant that the draw needs, and runs that variant's steps. It gives
// the application's state back before the application could notice.
class DrawEncoder : public CommandBuffer::Encoder {
 public:
  // A recording has none until it needs one.
  static DrawEncoder& of(CommandBuffer& buffer);
  explicit DrawEncoder(CommandBuffer& buffer) : buffer_(buffer) {}

  void encode(const Command& command) override;
  // For a step: on to the next one, or to the driver.
  void proceed(Draw draw);
  void bind(const Variant& variant);
  // Binds what a draw would run if shader objects are bound.
  void bindShaders();
  // Generated commands name the shader objects that are bound, so those may not be replaced.
  void requireOwnShaders(const VkGeneratedCommandsInfoEXT& info);

  // For a variant with a pipeline layout of its own. Returns whether it must bind its descriptor
  // sets now. The application's come back before any other variant draws.
  bool lendSets(const Variant& variant);

  // For when the driver's pipeline and vertex state may have been set again.
  void distrustDriver();
  // The commands that would bring an empty command buffer to the driver's state.
  std::vector<const Command*> driverState() const;
  void reset() override;

  // Takes the driver's commands in its place.
  struct Output {
    virtual ~Output() = default;
    virtual void addCommand(const Command& command) = 0;
    // A draw whose count, of draws or of bytes, the driver cannot be given. Its first command is
    // number `firstDraw` of those that are counted.
    virtual void addGatedDraw(const Command& draw, uint32_t firstDraw) = 0;
  };
  Output* output = nullptr;
  void emit(const Command& command) const;

 private:
  void executeGenerated(const cmd::ExecuteGeneratedCommandsEXT& command);
  void returnSets();
  void bindPipeline(const Command& command);
  void draw(const Command& command);
  Draw drawOf(const Command* command) const;
  void resolveShaders();
  void emitDraw(const Command& command, uint32_t firstDraw) const;
  void restoreState(StateKinds stillHidden);

  // In vertex_overrides.cpp.
  void overrideVertexState(const Draw* draw);
  void bindVertexBuffer(uint32_t binding, const BoundBuffer& buffer, bool withStride) const;

  CommandBuffer& buffer_;
  const Programs& programs_ = buffer_.device.service<Programs>();
  struct {
    const Program* program = nullptr;
    const Variant* bound = nullptr;
    bool hasNewShaders = false;    // So the program is not known yet.
    bool hasOtherShaders = false;  // The driver has variants in place of the application's.
    StateKinds hidden = 0;         // The driver's are those of a variant.
    bool isCapturing = false;      // With the driver's transform feedback.
    std::vector<VertexBufferOverride> vertexBuffers;
    std::optional<VertexInput> vertexInput;
    bool overridesStrides = false;
    bool areOverridesStale = false;
    const Variant* borrower = nullptr;  // The driver has its descriptor sets,
    BoundSets lentSets;                 // which are made from these.
  } now_;
};

}  // namespace underpass::layer
