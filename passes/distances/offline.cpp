#include "passes/distances/offline.h"

#include "ir/error.h"
#include "passes/distances/early_tests.h"
#include "passes/distances/pack_distances.h"
#include "passes/distances/test_distances.h"

namespace underpass::passes {
namespace {

using namespace ir;

Target withoutClip() {
  return {.emulated = {kClipDistanceFeature}, .standardSampleLocations = true};
}

Link fixedLink(const SideUsage& side, Word location, Word testedMask) {
  Link link(kMaxDistances / 4);
  for (Word i = 0; i < kMaxDistances; ++i) {
    Varying& varying = link[i / 4];
    varying.location = location + i / 4;
    if (location >= Occupancy::kMaxLocations - 1 || side.taken.locations[varying.location]) {
      unsupported("location " + std::to_string(varying.location) + " is not free");
    }
    varying.components.push_back({kClip, i, Component::Form::Exact, (testedMask >> i & 1) != 0});
    varying.invariant = side.arrays[kClip].invariant;
    varying.stream = side.arrays[kClip].stream;
  }
  return link;
}

}  // namespace

bool packClipDistances(const EntryPoint& entry, Word location) {
  const SideUsage outputs = analyzeUsage(entry, Interface(entry), withoutClip()).outputs;
  if (outputs.arrays[kClip].capture) {
    unsupported("the packed form cannot hold clip distances that transform feedback captures");
  }
  // Even a shader without distances writes the varyings, so that any tested shader can follow it.
  packOutputs(entry, fixedLink(outputs, location, 0), withoutClip());
  const Interface interface(entry);
  const InterfaceItem* input = interface.input(spv::BuiltInClipDistance);
  if (!input || !input->read) dropEmulatedCapabilities(entry.module(), withoutClip());
  return true;
}

AddedClipTest testClipDistances(const EntryPoint& entry, const ClipTest& test) {
  if (test.mask >> kMaxDistances) unsupported("the mask enables more than 8 distances");
  Target target = withoutClip();
  target.demote = test.demote;
  const SideUsage inputs = analyzeUsage(entry, Interface(entry), target).inputs;
  if (test.mask == 0 && inputs.distanceCount() == 0) return {};
  if (inputs.arrays[kClip].interpolation != Interpolation{}) {
    unsupported("the packed form cannot hold clip distances with interpolation decorations");
  }
  const Link link = fixedLink(inputs, test.location, test.mask);
  const std::vector<Instruction*> varyings = unpackInputs(entry, link, target);
  dropEmulatedCapabilities(entry.module(), target);
  if (test.mask == 0) return {.changed = true};

  std::string inexactIf = deferEarlyTests(entry, false);
  const CoverageMethod method =
      chooseCoverageMethod(link, Primitive::Triangles, test.samples, target);
  testDistances(entry, link, varyings, method, test.samples, target);
  return {.changed = true, .inexactIf = std::move(inexactIf)};
}

}  // namespace underpass::passes
