#pragma once

#include "passes/replace/signature.h"

// Each function gives the first thing that does not fit, for a person, or an empty string.
namespace underpass::passes {

// Between a replacement and the pipeline's state, which is known only to fit the original.
// `previous` is the stage before it, if any.
std::string stateMismatch(const Signature& replacement, const Signature& original,
                          const Signature* previous, ir::Word newestSpirvVersion);

struct Neighbours {
  const Signature& producer;
  const Signature& consumer;
};

// Between two stages in a row. What was wrong between the originals too does not count.
std::string linkMismatch(const Neighbours& now, const Neighbours& originals);
// Between the primitives that tessellation makes and those that a geometry shader takes.
std::string primitiveMismatch(const Signature& control, const Neighbours& now);

}  // namespace underpass::passes
