// Reading and writing SPIR-V.

#include <gtest/gtest.h>

#include <random>

#include "ir/annotations.h"
#include "ir/interface.h"
#include "ir/limits.h"
#include "ir/print.h"
#include "ir/spirv/reader.h"
#include "ir/spirv/writer.h"
#include "ir/verify.h"
#include "passes/distances/sign_analysis.h"
#include "passes/optimize/simplify.h"
#include "tests/ir/modules.h"

namespace underpass::test {
namespace {

using namespace ir;

struct Sample {
  std::string name;
  Spirv words;
};

Spirv wideSwitch() {
  return shader({.capabilities = "OpCapability Int64",
                 .globals = "%long = OpTypeInt 64 1  %big = OpConstant %long 4294967297",
                 .body = R"(OpSelectionMerge %done None
                            OpSwitch %big %done 1 %low 4294967297 %high -1 %done
                            %low = OpLabel   OpStore %out %f1  OpBranch %done
                            %high = OpLabel  OpStore %out %f2  OpBranch %done
                            %done = OpLabel)"});
}

Spirv mixedConstants() {
  return shader({.decorations = "OpDecorate %spec SpecId 0",
                 .globals = R"(%spec = OpSpecConstant %float 3
                               %pair = OpSpecConstantComposite %vec2 %f1 %spec
                               %swapped = OpSpecConstantOp %vec2 VectorShuffle %pair %pair 1 0
                               %x = OpSpecConstantOp %float CompositeExtract %swapped 0)",
                 .body = "OpStore %out %x"});
}

Spirv groupedDecorations() {
  return shader({.decorations = R"(OpDecorate %group RelaxedPrecision
                                   %group = OpDecorationGroup
                                   OpGroupDecorate %group %in %out
                                   OpGroupMemberDecorate %group %Pair 1)",
                 .globals = "%Pair = OpTypeStruct %float %float"});
}

Spirv nonSemanticBetweenFunctions() {
  return shader({.imports = R"(OpExtension "SPV_KHR_non_semantic_info"
                               %notes = OpExtInstImport "NonSemantic.Notes")",
                 .body = "%call = OpFunctionCall %void %helper",
                 .functions = R"(%note = OpExtInst %void %notes 7 %main %f1
                                 %helper = OpFunction %void None %action
                                 %start = OpLabel  OpReturn  OpFunctionEnd
                                 %last = OpExtInst %void %notes 8 %note)"});
}

std::vector<Sample> samples() {
  std::vector<Sample> result = {
      {"lines", busyShader({.lineInfo = true})},
      {"debug information", busyShader({.spirvMinor = 5, .debugInfo = true})},
      {"DXC", producerShader("dxc", 3)},
      {"Slang", producerShader("slang", 5)},
      {"Zink", producerShader("zink", 5)},
      {"naga", producerShader("naga", 0)},
      {"DXVK", producerShader("dxvk", 6)},
      {"64-bit switch", wideSwitch()},
      {"mixed constants", mixedConstants()},
      {"non-semantic", nonSemanticBetweenFunctions()},
  };
  for (int minor = 0; minor <= 6; ++minor) {
    result.push_back({"SPIR-V 1." + std::to_string(minor), busyShader({.spirvMinor = minor})});
  }
  return result;
}

std::string readError(const Spirv& words) {
  return errorOf([&] { spirv::readOrFail(words); });
}

TEST(RoundTrip, GivesEveryWordBackFromEitherByteOrder) {
  for (const auto& [name, words] : samples()) {
    SCOPED_TRACE(name);
    const auto module = load(words);
    EXPECT_EQ(spirv::write(*module), words);
    EXPECT_EQ(verify(*module).value_or(Error{}).message, "");

    Spirv swapped = words;
    for (uint32_t& word : swapped) word = __builtin_bswap32(word);
    EXPECT_EQ(spirv::write(*load(swapped)), words);
  }
}

TEST(RoundTrip, SimplifiedModulesStayValid) {
  for (const auto& [name, words] : samples()) {
    SCOPED_TRACE(name);
    const auto module = load(words);
    passes::simplify(*module);
    // Older validators do not know Slang as a source language.
    if (name == "Slang") first(*module, spv::OpSource)->operand(0).set(spv::SourceLanguageUnknown);
    EXPECT_EQ(faults(*module), "");
  }
}

TEST(RoundTrip, SpellsOutDecorationGroups) {
  const auto module = load(groupedDecorations());
  EXPECT_EQ(faults(*module), "");
  EXPECT_TRUE(all(*module, spv::OpDecorationGroup).empty());
  EXPECT_TRUE(decoration(named(*module, "in"), spv::DecorationRelaxedPrecision));
  EXPECT_TRUE(decoration(named(*module, "out"), spv::DecorationRelaxedPrecision));
  const Decoration onMember{first(*module, spv::OpMemberDecorate)};
  EXPECT_EQ(onMember.member(), 1U);
  EXPECT_EQ(onMember.kind(), spv::DecorationRelaxedPrecision);
}

TEST(RoundTrip, DropsNamesOfStrippedIds) {
  const auto module = load(shader({.debug = R"(OpName %gone "gone")"}));
  EXPECT_EQ(faults(*module), "");
  EXPECT_EQ(all(*module, spv::OpName).size(), 3U);
}

TEST(RoundTrip, DropsDebugScopesOutsideBlocks) {
  const auto module = load(shader({
      .imports = R"(OpExtension "SPV_KHR_non_semantic_info"
                    %info = OpExtInstImport "NonSemantic.Shader.DebugInfo.100")",
      .body = "OpBranch %next  %end = OpExtInst %void %info DebugNoScope  %next = OpLabel",
  }));
  EXPECT_EQ(faults(*module), "");
  EXPECT_TRUE(all(*module, spv::OpExtInst).empty());
}

TEST(RoundTrip, NamedBarriersAreNotNames) {
  const Spirv words = shader({.globals = "%Barrier = OpTypeNamedBarrier",
                              .body = "%barrier = OpNamedBarrierInitialize %Barrier %i1"});
  EXPECT_EQ(spirv::write(*load(words)), words);
}

// In each case something that this build cannot decode mentions %100, a sum of constants.
TEST(NewerSpirv, SurvivesAndPinsWhatItMayReferTo) {
  const std::string sum = "%100 = OpFAdd %float %f1 %f1\n";
  const Spirv negation = shader({.body = sum + "%n = OpFNegate %float %100  OpStore %out %n"});
  Spirv extendedSet = shader({.body = sum + "%n = OpExtInst %float %glsl Sin %100"});
  extendedSet[offsetOf(extendedSet, spv::OpExtInstImport) + 2] += 1;
  const Sample cases[] = {
      {"operation with a result", withFutureOp(negation, spv::OpFNegate)},
      {"operation without one",
       withFutureOp(shader({.body = sum + "OpStore %out %100"}), spv::OpStore)},
      {"mask bit", shader({.body = sum + "OpStore %out %f1 !0x40000000 %100"})},
      {"extra operand", shader({.body = sum + "!0x00020000 %100"})},
      {"extended set", extendedSet},
  };
  for (const auto& [name, words] : cases) {
    SCOPED_TRACE(name);
    const auto module = load(words);
    EXPECT_EQ(spirv::write(*module), words);
    passes::simplify(*module);
    EXPECT_FALSE(verify(*module));
    Instruction* pinned = first(*module, spv::OpFAdd);
    EXPECT_EQ(pinned->id(), 100U);
    EXPECT_TRUE(pinned->isPinned());
    const std::string error = errorOf([&] { pinned->replaceUsesWith(pinned->value(0)); });
    EXPECT_EQ(excerpt(error, "unsupported: OpFAdd %100"), "unsupported: OpFAdd %100");
  }
}

TEST(NewerSpirv, MayStandAnywhere) {
  const Spirv words = producerShader("dxc", 3);
  for (const spv::Op op : {spv::OpExtension, spv::OpModuleProcessed, spv::OpDecorateId,
                           spv::OpTypeInt, spv::OpTypeArray, spv::OpConstant, spv::OpVariable,
                           spv::OpAccessChain, spv::OpFunctionCall, spv::OpBranch, spv::OpPhi}) {
    SCOPED_TRACE(op);
    const Spirv newer = withFutureOp(words, op);
    const auto module = load(newer);
    EXPECT_EQ(spirv::write(*module), newer);
    EXPECT_EQ(errorOf([&] { passes::simplify(*module); }), "");
    EXPECT_EQ(all(*load(spirv::write(*module)), kFutureOp).size(), 1U);
  }
}

TEST(NewerSpirv, LiteralsOfDecorationsPinNothing) {
  const Spirv words = shader({.capabilities = "OpCapability !999999",
                              .decorations = "OpDecorate %out !999999 !100",
                              .body = "%100 = OpFAdd %float %f1 %f1"});
  const auto module = load(words);
  EXPECT_EQ(spirv::write(*module), words);
  EXPECT_FALSE(first(*module, spv::OpFAdd)->isPinned());
}

TEST(MalformedSpirv, IsRefusedWithItsCause) {
  const Spirv good = shader({.body = "OpStore %out %f1"});
  auto with = [&](size_t offset, uint32_t word) {
    Spirv words = good;
    words[offset] = word;
    return words;
  };
  const size_t store = offsetOf(good, spv::OpStore);
  const size_t constant = offsetOf(good, spv::OpConstant);
  const Sample cases[] = {
      {"shorter than a SPIR-V header", {}},
      {"magic number", with(0, 0x12345678)},
      {"major version", with(1, 0x20000)},
      {"past the limit", with(3, kMaxIdBound + 1)},
      {"out of bounds", with(3, 4)},
      {"length of zero", with(store, spv::OpStore)},
      {"past the end", with(store, 100 << 16 | spv::OpStore)},
      {"too few operands", with(store, 2 << 16 | spv::OpStore)},
      {"%9999, which is not defined", with(store + 2, 9999)},
      {"again", with(constant + 2, good[constant + 1])},
      {"middle of an operand", shader({.body = "OpStore %out %f1 !2"})},
      {"middle of an operand",
       shader({.debug = "OpSourceExtension \"\" !0x00030005 %in !0x41414141"})},
      {"is not a type", shader({.body = "%x = OpLoad %f1 %in"})},
      {"before its definition", shader({.globals = "%Loop = OpTypeStruct %Loop"})},
      {"outside any function", shader({.globals = "%x = OpFAdd %float %f1 %f1"})},
      {"outside any block", shader({.body = "OpReturn"})},
      {"no terminator", shader({.body = "%next = OpLabel"})},
      {"non-label", shader({.body = "OpBranch %f1  %next = OpLabel"})},
      {"inside another function", shader({.body = "%f = OpFunction %void None %action"})},
      {"ends inside", {good.begin(), good.end() - 1}},
  };
  for (const auto& [cause, words] : cases) {
    const std::string error = readError(words);
    EXPECT_EQ(excerpt(error, cause), cause);
    EXPECT_TRUE(error.starts_with("malformed SPIR-V: ")) << error;
  }
}

TEST(MalformedSpirv, IsRefusedWhenCutAtAnyWord) {
  const Spirv words = producerShader("dxc", 3);
  // Before its entry point, a module may end after any instruction.
  const size_t complete = offsetOf(words, spv::OpEntryPoint);
  for (size_t size = 0; size < words.size(); ++size) {
    const std::string error = readError({words.data(), words.data() + size});
    EXPECT_EQ(error.empty(), size == complete) << size << " words: " << error;
  }
}

void mutate(Spirv& words, std::mt19937& random) {
  uint32_t& word = words[random() % words.size()];
  switch (random() % 5) {
    case 0: word ^= 1U << random() % 32; break;
    case 1: word = words[random() % words.size()]; break;
    case 2: word = (word & 0xFFFF0000) | random() % 400; break;
    default: word = word >> 16 ? word : random() % (words[3] | 1); break;
  }
}

void analyse(Module& module) {
  print(module);
  for (const EntryPoint& entry : entryPoints(module)) {
    const Interface interface(entry);
    for (const InterfaceItem& item : interface.items()) passes::mayHoldNegative(item.variable, {});
  }
}

TEST(MalformedSpirv, RandomDamageGivesAnErrorOrAModule) {
  constexpr int kRounds = 400;
  std::vector<Sample> seeds = samples();
  seeds.push_back({"groups", groupedDecorations()});
  for (const auto& [name, words] : seeds) {
    SCOPED_TRACE(name);
    std::mt19937 random(1);
    int accepted = 0;
    for (int round = 0; round < kRounds; ++round) {
      Spirv damaged = words;
      for (int count = round % 3; count >= 0; --count) mutate(damaged, random);
      auto module = spirv::read(damaged);
      if (!module) continue;
      ++accepted;
      verify(**module);
      const Spirv written = spirv::write(**module);
      for (const bool simplified : {false, true}) {
        const std::string error = errorOf([&] {
          const auto copy = spirv::readOrFail(written);
          if (simplified) passes::simplify(*copy);
          spirv::write(*copy);
          analyse(*copy);
        });
        EXPECT_FALSE(error.starts_with("internal")) << "round " << round << ": " << error;
      }
    }
    // Otherwise the damage would reach only the reader, or not even that.
    EXPECT_GT(accepted, kRounds / 10);
    EXPECT_LT(accepted, kRounds * 9 / 10);
  }
}

TEST(Limits, ModuleSize) {
  Spirv words = shader({});
  words.resize(kMaxModuleBytes / 4 + 1);
  EXPECT_EQ(readError(words), "unsupported: the module is larger than 32 MiB");
}

TEST(Limits, InstructionCount) {
  Spirv words = shader({});
  words.insert(words.end() - 2, kMaxInstructions, 1 << 16 | spv::OpNop);
  const std::string error = readError(words);
  EXPECT_TRUE(error.starts_with("unsupported: OpNop at word ")) << error;
  EXPECT_TRUE(error.ends_with(" is past the limit of 2097152 instructions")) << error;
}

TEST(Limits, IdsRunOut) {
  Spirv words = shader({});
  words[3] = kMaxIdBound - 1;
  const auto module = load(words);
  EXPECT_EQ(module->create(spv::OpLabel, nullptr)->id(), kMaxIdBound - 1);
  EXPECT_EQ(errorOf([&] { module->create(spv::OpLabel, nullptr); }),
            "unsupported: the module has run out of ids");
}

TEST(Limits, DecorationGroupsCannotMultiplyWithoutBound) {
  std::string decorations;
  std::string targets;
  for (size_t i = 0; i * i < kMaxExpansion; ++i) {
    decorations += "OpDecorate %group RelaxedPrecision\n";
    targets += " %in";
  }
  decorations += "%group = OpDecorationGroup  OpGroupDecorate %group" + targets;
  EXPECT_EQ(readError(shader({.decorations = decorations})),
            "unsupported: its decoration groups expand to too many decorations");
}

TEST(Limits, LoopNesting) {
  std::string entries = "%v = OpVariable %local Function\n";
  std::string exits;
  for (size_t i = 0; i * i < 4 * kMaxExpansion; ++i) {
    const std::string n = std::to_string(i);
    entries.append("OpBranch %h").append(n).append(" %h").append(n).append(" = OpLabel\n");
    std::string exit = "OpBranchConditional %true %h" + n;
    exits.insert(0, exit.append(" %m").append(n).append(" %m").append(n).append(" = OpLabel\n"));
  }
  const auto module = load(shader({.body = entries + exits}));
  const std::string error = errorOf([&] { passes::simplify(*module); });
  EXPECT_EQ(excerpt(error, "nests loops too deeply"), "nests loops too deeply");
}

TEST(Limits, TypeDepth) {
  std::string types = "%t0 = OpTypeArray %float %i1\n";
  for (size_t i = 1; i <= kMaxTypeDepth; ++i) {
    types += "%t" + std::to_string(i) + " = OpTypeArray %t" + std::to_string(i - 1) + " %i1\n";
  }
  const std::string error = readError(shader({.globals = types}));
  EXPECT_TRUE(error.starts_with("unsupported: OpTypeArray at word ")) << error;
  EXPECT_TRUE(error.ends_with(" is past the limit of 255 nested types")) << error;
}

}  // namespace
}  // namespace underpass::test
