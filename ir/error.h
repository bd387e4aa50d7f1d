#pragma once

#include <string>
#include <utility>
#include <variant>

namespace underpass::ir {

enum class ErrorKind {
  Malformed,    // The input breaks SPIR-V's rules.
  Unsupported,  // The input may be valid, but the request cannot be met.
  Internal,     // Our own fault.
};

struct Error {
  ErrorKind kind;
  std::string message;

  // "malformed SPIR-V: ..." and so on, for a person.
  std::string describe() const;
};

// Input is untrusted, so every accessor checks what it assumes. These unwind to the nearest
// `attempt`, which turns the failure into a value; the module is then fit only to be destroyed.
[[noreturn]] void malformed(std::string message);
[[noreturn]] void unsupported(std::string message);
[[noreturn]] void internalError(std::string message);

template <class T>
class [[nodiscard]] Result {
 public:
  Result(T value) : state_(std::move(value)) {}
  Result(Error error) : state_(std::move(error)) {}

  explicit operator bool() const { return state_.index() == 0; }
  T& operator*() { return std::get<T>(state_); }
  T* operator->() { return &std::get<T>(state_); }
  const Error& error() const { return std::get<Error>(state_); }

 private:
  std::variant<T, Error> state_;
};

template <class Work>
auto attempt(Work&& work) -> Result<decltype(work())> {
  try {
    return work();
  } catch (Error& error) {
    return std::move(error);
  }
}

}  // namespace underpass::ir
