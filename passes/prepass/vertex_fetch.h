#pragma once

#include <map>

#include "passes/core/fetch_state.h"
#include "passes/prepass/detached_stage.h"
#include "passes/prepass/input_assembly.h"

namespace underpass::passes::prepass {

// Does the work of the driver's vertex input for a vertex shader, with the formats compiled in.
class VertexFetch {
 public:
  // Call this before the shader is detached.
  VertexFetch(const ir::EntryPoint& vertex, std::span<const VertexFormat> formats);

  // Those that the shader reads. Each has an AttributeSource, in this order.
  std::vector<ir::Word> locations() const;

  // Gives the AttributeSource with this number, as four words.
  using Sources = std::function<ir::Instruction*(ir::Word number)>;
  void attachTo(DetachedStage& shader);
  // Fetches one vertex, and runs the shader for it. `instance` counts from the draw's first.
  void run(const InputAssembly& assembly, const Memory& readOnly, const Sources& sources,
           Uint position, Uint instance) const;

 private:
  struct Attribute {
    ir::Word words = 0;  // It reads no further components.
    bool isInteger = false;
    std::optional<VertexFormat> format;
  };

  std::map<ir::Word, Attribute> attributes_;  // By location.
  Layout layout_;
  DetachedStage* shader_ = nullptr;
  std::optional<Memory> fetched_;
};

}  // namespace underpass::passes::prepass
