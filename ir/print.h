#pragma once

#include <string>

#include "ir/module.h"

namespace underpass::ir {

// The module as text for people; docs/ir.md explains the notation. Nothing parses it.
std::string print(const Module& module);

// "vec4<f32>", "array<f32, 8>" and so on.
std::string printType(const Instruction* type);

}  // namespace underpass::ir
