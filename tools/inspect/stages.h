#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

namespace underpass::tools {

struct StageSuffix {
  std::string_view suffix;
  uint32_t executionModel;  // A number, since each library has its own copy of SPIR-V's enums.
};

// In the order of glslang's stages. The last two are NVIDIA's older task and mesh stages.
inline constexpr std::array<StageSuffix, 16> kStageSuffixes = {{
    {"vert", 0},
    {"tesc", 1},
    {"tese", 2},
    {"geom", 3},
    {"frag", 4},
    {"comp", 5},
    {"rgen", 5313},
    {"rint", 5314},
    {"rahit", 5315},
    {"rchit", 5316},
    {"rmiss", 5317},
    {"rcall", 5318},
    {"task", 5364},
    {"mesh", 5365},
    {"task", 5267},
    {"mesh", 5268},
}};

inline bool isStageSuffix(std::string_view suffix) {
  return std::ranges::count(kStageSuffixes, suffix, &StageSuffix::suffix) != 0;
}

inline std::string_view suffixOfModel(uint32_t executionModel) {
  const auto found =
      std::ranges::find(kStageSuffixes, executionModel, &StageSuffix::executionModel);
  return found == kStageSuffixes.end() ? "" : found->suffix;
}

}  // namespace underpass::tools
