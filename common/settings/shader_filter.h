#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace underpass {

struct ShaderIdentity {
  std::string hash;
  std::string stage;
  std::string debugName;
};

// Chooses pipelines by their shaders. docs/settings.md gives the syntax.
class ShaderFilter {
 public:
  // Returns what is wrong with the text, or nothing. A bad filter selects nothing.
  std::string parse(std::string_view text);
  bool isEmpty() const { return terms_.empty(); }
  // True if no shader is excluded, and one is included or nothing is.
  bool selects(std::span<const ShaderIdentity> shaders) const;

  bool operator==(const ShaderFilter&) const = default;

 private:
  struct Term {
    bool excludes;
    std::string ShaderIdentity::*field;
    std::string pattern;
    std::string last;  // With this, the two are the ends of a range of prefixes.

    bool matches(const ShaderIdentity& shader) const;
    bool operator==(const Term&) const = default;
  };

  std::vector<Term> terms_;
};

}  // namespace underpass
