#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace underpass::tools {

enum class Language { Glsl, Assembly, Ir };

// A module, and the part of it that is of interest.
struct ShaderCode {
  std::string label;  // For messages.
  std::vector<uint32_t> words;
  // GLSL holds one entry point. These choose among several, unless they are empty or match none.
  std::string suffix;
  std::string entryPoint;
};

// Takes the stage from a name like `<hash>.<stage>.spv`. The words are in this machine's order.
ShaderCode loadShader(const std::string& file, const std::string& entryPoint = "");

// Printable text, or a Failure. As GLSL, several entry points follow one another.
std::string shaderText(const ShaderCode& shader, Language language);

}  // namespace underpass::tools
