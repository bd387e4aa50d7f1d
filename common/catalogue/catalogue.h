#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

namespace underpass {

// The features and services of layer/catalogue.txt, from their description.ini files.
// docs/adding-a-feature.md says what each part means.

enum class Verb : uint8_t { Provides, Brings, Lists, Follows, Limits, Needs, Uses, Hides, Keeps };

// One line of a description.
struct Clause {
  Verb verb;
  std::string_view subject;
  std::string_view text;
  std::string_view unless;  // A fact about the driver that makes the line void, or empty.
  uint32_t number;          // A limit's value, or an extension's version.

  bool namesExtension() const { return subject.starts_with("VK_"); }
};

struct Description {
  enum class Kind : uint8_t {
    Feature,    // The driver may have it, and the settings can name it.
    Extension,  // The layer's own.
    Service,    // Used by others, and never seen by applications.
  };

  std::string_view name;
  Kind kind;
  std::string_view pass;
  bool isByPipeline;  // Chosen pipelines can have it lowered while the others stay native.
  bool worksIfNotEnabled;
  bool isFakedByWrappers;
  std::span<const Clause> clauses;

  // Its place in the catalogue.
  size_t index() const;
};

// Each comes after all that it uses.
std::span<const Description> catalogue();
// Null if there is none.
const Description* findDescription(std::string_view name);
bool isFeature(std::string_view name);
// As the settings emulate and disable take them.
std::vector<std::string_view> featureNames();

// Says whether a name in a description holds for the driver.
using Facts = std::function<bool(std::string_view)>;

std::vector<Clause> clausesOf(const Description& description, Verb verb, const Facts& facts);
bool isNative(const Description& description, const Facts& facts);
// Whether the report that the driver has it cannot be trusted.
inline constexpr std::string_view kBehindWrapper = "behind_wrapper";
bool isFaked(const Description& description, const Facts& facts);
// The first need, of its own or of a service that it uses, that is not met. Null if there is none.
const Clause* unmetNeed(const Description& description, const Facts& facts);

}  // namespace underpass
