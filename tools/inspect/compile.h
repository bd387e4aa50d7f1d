#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace underpass::tools {

inline constexpr std::string_view kGlslExtension = ".glsl";
inline constexpr std::string_view kAssemblyExtension = ".spvasm";

struct Source {
  std::string name;    // For messages.
  std::string suffix;  // The stage: "vert", "frag" and so on.
  std::string text;
  bool isAssembly = false;
};

// Gives valid SPIR-V, or fails with the compiler's message. A comment `Version: 1.N` above the
// code, as in a disassembly's header, sets the SPIR-V version; otherwise it is the oldest that
// works.
std::vector<uint32_t> compileSource(const Source& source);

}  // namespace underpass::tools
