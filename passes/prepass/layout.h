#pragma once

#include <set>
#include <span>

#include "ir/interface.h"

// Where inputs and outputs lie in a vertex's record. Each location takes a slot of four words, so
// two stages need not agree on more than Vulkan asks, and an index becomes a multiplication.
namespace underpass::passes::prepass {

// Names a slot, whatever its place in a record.
enum Key : uint16_t {
  kOuterLevelsKey,
  kInnerLevelsKey,
  kPositionKey,
  kScalarsKey,  // Point size, layer, viewport and primitive id.
  kClipKey,
  kCullKey = kClipKey + 2,
  kShadingRateKey = kCullKey + 2,
  kEdgesKey,
  kFirstLocationKey,
};

struct Place {
  ir::Word key;
  ir::Word component = 0;
  ir::Word slots = 1;
  bool isPacked = false;  // An array with a word for each element, and not a slot.

  bool overlaps(const Place& other) const {
    return key < other.key + other.slots && other.key < key + slots;
  }
};

inline constexpr Place kPointSizePlace{kScalarsKey, 0};
inline constexpr Place kLayerPlace{kScalarsKey, 1};
inline constexpr Place kViewportPlace{kScalarsKey, 2};
inline constexpr Place kPrimitiveIdPlace{kScalarsKey, 3};
inline constexpr Place kFacingPlace{kEdgesKey, 0};  // An outline has no hidden edges.

// Nothing for a built-in that no earlier shader writes.
std::optional<Place> placeOf(ir::Module& module, const ir::InterfaceItem& item);
ir::Word slotCount(ir::Module& module, ir::Instruction* type);
// Of one number: 2 if it has 64 bits, else 1.
ir::Word wordsPerScalar(ir::Instruction* type);

class Layout {
 public:
  void add(const Place& place);
  bool holds(const Place& place) const;
  bool touches(const Place& place) const;
  ir::Word size() const { return static_cast<ir::Word>(keys_.size()); }
  ir::Word slotOf(ir::Word key) const;
  ir::Word wordOf(const Place& place) const { return 4 * slotOf(place.key) + place.component; }

 private:
  std::set<ir::Word> keys_;
};

// A number or a vector inside an item.
struct Leaf {
  ir::Word key;
  ir::Word component;
  ir::Instruction* type;
  bool isFlat;
  bool isLinear;

  ir::Word words() const;
};

// In the order in which they are declared.
std::vector<Leaf> leavesOf(ir::Module& module, const ir::InterfaceItem& item);

}  // namespace underpass::passes::prepass
