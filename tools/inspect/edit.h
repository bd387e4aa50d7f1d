#pragma once

#include <filesystem>

namespace underpass::tools {

// Brings each `<hash>.<stage>.spv` up to date with the `.glsl` or `.spvasm` beside it, and removes
// those whose source was deleted. Says on standard error what it did. A missing folder is fine.
void compileEdits(const std::filesystem::path& replaceFolder);

}  // namespace underpass::tools
