#include "ir/error.h"

namespace underpass::ir {

std::string Error::describe() const {
  switch (kind) {
    case ErrorKind::Malformed: return "malformed SPIR-V: " + message;
    case ErrorKind::Unsupported: return "unsupported: " + message;
    case ErrorKind::Internal: break;
  }
  return "internal error: " + message;
}

void malformed(std::string message) { throw Error{ErrorKind::Malformed, std::move(message)}; }
void unsupported(std::string message) { throw Error{ErrorKind::Unsupported, std::move(message)}; }
void internalError(std::string message) { throw Error{ErrorKind::Internal, std::move(message)}; }

}  // namespace underpass::ir
