#include "passes/debug/colours.h"

#include <bit>
#include <map>

#include "ir/access.h"
#include "ir/annotations.h"
#include "ir/builder.h"
#include "ir/constants.h"
#include "ir/fold.h"
#include "ir/types.h"
#include "tests/passes/debug_passes.h"

namespace underpass::test {
namespace {

using namespace ir;
using Values = std::map<std::string, std::vector<float>>;

constexpr passes::Colour kColour{1, 0.5F, 0.25F, 0};

bool paint(const EntryPoint& entry) { return passes::paintFragments(entry, kColour); }
bool showNonFinite(const EntryPoint& entry) { return passes::showNonFinite(entry, kColour); }

DebugPass tintIf(bool flag) {
  return [flag](const EntryPoint& entry) {
    Module& module = entry.module();
    Instruction* variable = addGlobalVariable(module, "flag", spv::StorageClassPrivate,
                                              boolType(module), boolConstant(module, flag));
    return passes::tintWhere(entry, variable, kColour);
  };
}

// Runs a shader that has no inputs or loops, and stores only whole vectors.
class Interpreter {
 public:
  explicit Interpreter(Module& module) : module_(module) {
    run(entryPoints(module).at(0).function());
  }

  Values outputs() {
    Values result;
    for (const auto& [place, value] : memory_) {
      const Instruction* scalar = scalarType(value->type());
      for (Word i = 0; i < componentCount(value->type()); ++i) {
        const Word bits =
            scalarBits(isComposite(value->type()) ? constantElement(module_, value, i) : value)
                .value_or(0);
        result[place].push_back(scalar->is(spv::OpTypeFloat)
                                    ? std::bit_cast<float>(bits)
                                    : static_cast<float>(static_cast<int32_t>(bits)));
      }
    }
    return result;
  }

 private:
  static std::string placeOf(Instruction* pointer) {
    const Origin origin = originOf(pointer);
    std::string place = nameOf(origin.root);
    for (const Instruction* index : origin.path) {
      place += "." + std::to_string(indexValue(index).value_or(0));
    }
    return place;
  }

  void run(const Function* function) {
    Instruction* next = function->entryBlock()->body().front();
    while (!next->is(spv::OpReturn)) {
      if (next->is(spv::OpBranch)) {
        next = next->value(0)->asBlock()->body().front();
      } else if (next->is(spv::OpBranchConditional)) {
        next = branchTarget(next, scalarBits(next->value(0)).value_or(0))->body().front();
      } else {
        step(next);
        next = next->next();
      }
    }
  }

  void step(Instruction* now) {
    if (now->is(spv::OpFunctionCall)) {
      run(Call{now}.callee());
    } else if (now->is(spv::OpStore)) {
      memory_[placeOf(now->value(0))] = now->value(1);
    } else if (now->is(spv::OpLoad)) {
      Instruction* pointer = now->value(0);
      const bool isFlag = storageClass(pointer) == spv::StorageClassPrivate;
      now->replaceUsesWith(isFlag ? pointer->value(1) : memory_.at(placeOf(pointer)));
    } else if (now->hasType() && !isPointer(now)) {
      Instruction* value = fold(module_, now->op(), now->type(), now->args());
      if (!value) throw std::runtime_error("cannot run " + now->describe());
      now->replaceUsesWith(value);
    }
  }

  Module& module_;
  std::map<std::string, Instruction*> memory_;
};

Values outputsAfter(const DebugPass& pass, const std::string& source) {
  return Interpreter(*changedBy(pass, glsl(Stage::Fragment, source))).outputs();
}

TEST(PaintFragments, GivesEachOutputItsChannels) {
  EXPECT_EQ(outputsAfter(paint, R"(
    layout(location = 0) out float red;
    layout(location = 0, component = 1) out vec2 greenBlue;
    layout(location = 1) out uvec4 whole;
    layout(location = 2) out ivec2 several[2];
    void main() { red = 7; if (true) return; red = 8; })"),
            (Values{{"red", {1}},
                    {"greenBlue", {0.5F, 0.25F}},
                    {"whole", {255, 128, 64, 0}},
                    {"several.0", {255, 128}},
                    {"several.1", {255, 128}}}));
}

TEST(PaintFragments, LeavesBlendFactorsAndDepth) {
  EXPECT_EQ(outputsAfter(paint, R"(
    layout(location = 0, index = 0) out float colour;
    layout(location = 0, index = 1) out float factor;
    void main() { colour = 7; factor = 8; gl_FragDepth = 0.75; })"),
            (Values{{"colour", {1}}, {"factor", {8}}, {"gl_FragDepth", {0.75F}}}));
}

TEST(ShowNonFinite, PaintsOnlyTheLocationThatHoldsOne) {
  for (const std::string bad : {"0.0 / 0.0", "1.0 / 0.0", "-1.0 / 0.0"}) {
    EXPECT_EQ(
        outputsAfter(showNonFinite, R"(
      layout(location = 0) out float red;
      layout(location = 0, component = 1) out vec2 greenBlue;
      layout(location = 1) out vec2 large;
      layout(location = 2) out int whole;
      void main() { red = 7; large = vec2(3e38, -1); whole = -1; greenBlue = vec2(2, )" +
                                        bad + "); }"),
        (Values{
            {"red", {1}}, {"greenBlue", {0.5F, 0.25F}}, {"large", {3e38F, -1}}, {"whole", {-1}}}))
        << bad;
  }
}

TEST(TintWhere, MixesOnlyWhereTheFlagIsSet) {
  const std::string source = R"(
    layout(location = 0) out vec2 real;
    layout(location = 1) out ivec2 whole;
    void main() { real = vec2(0, 1); whole = ivec2(0, -64); })";
  EXPECT_EQ(outputsAfter(tintIf(true), source),
            (Values{{"real", {0.5F, 0.75F}}, {"whole", {128, 32}}}));
  EXPECT_EQ(outputsAfter(tintIf(false), source), (Values{{"real", {0, 1}}, {"whole", {0, -64}}}));
}

TEST(Colours, NeedNoArithmeticOnNarrowOutputs) {
  const Spirv code = narrowOutputs();
  for (const DebugPass& pass : {DebugPass(paint), DebugPass(showNonFinite), tintIf(true)}) {
    const auto module = changedBy(pass, code);
    EXPECT_EQ(all(*module, spv::OpCapability).size(), all(*load(code), spv::OpCapability).size());
    EXPECT_GT(accessesOf(named(*module, "real")).size(), 1U);
  }
}

TEST(Colours, LeaveShadersWithoutSuchOutputs) {
  EXPECT_TRUE(isLeftAloneBy(paint, glsl(Stage::Fragment, "void main() { gl_FragDepth = 0; }")));
  EXPECT_TRUE(isLeftAloneBy(paint, shader({})));
  EXPECT_TRUE(isLeftAloneBy(
      showNonFinite,
      glsl(Stage::Fragment, "layout(location = 0) out int n; void main() { n = 1; }")));
}

}  // namespace
}  // namespace underpass::test
