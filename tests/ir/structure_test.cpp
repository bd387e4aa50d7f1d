// The IR's structure and what is derived from it.

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "ir/builder.h"
#include "ir/clone.h"
#include "ir/constants.h"
#include "ir/dominators.h"
#include "ir/interface.h"
#include "ir/print.h"
#include "ir/types.h"
#include "ir/verify.h"
#include "tests/ir/modules.h"

namespace underpass::test {
namespace {

using namespace ir;

size_t useCount(const Instruction* value) {
  size_t count = 0;
  for (const Operand* use : value->uses()) count += use->value() == value;
  return count;
}

TEST(UseLists, FollowRandomEdits) {
  Module module;
  std::vector<Instruction*> values;
  std::vector<Instruction*> users;
  values.reserve(4);
  for (Word i = 0; i < 4; ++i) values.push_back(uintConstant(module, i));
  std::mt19937 random(1);
  auto value = [&] { return values[random() % values.size()]; };
  for (int round = 0; round < 500; ++round) {
    users.push_back(module.create(spv::OpCompositeConstruct, nullptr, {value(), value()}));
    Instruction* user = users[random() % users.size()];
    switch (random() % 5) {
      case 0: user->operand(0).set(value()); break;
      case 1: user->operand(1).set(7); break;
      case 2: user->erase(); break;
      case 3: module.rewrite(user, user->op(), Args(2 + random() % 3, value())); break;
      default: value()->replaceUsesWith(value());
    }
    for (const Instruction* used : values) {
      size_t expected = 0;
      for (const Instruction* candidate : users) {
        for (const Operand& operand : candidate->operands()) expected += operand.value() == used;
      }
      ASSERT_EQ(useCount(used), expected) << "round " << round;
    }
  }
}

TEST(Annotations, AreNoUsesAndGoWithTheirTarget) {
  const auto module = load(shader({.debug = R"(OpName %x "x")",
                                   .decorations = "OpDecorate %x RelaxedPrecision",
                                   .body = "%x = OpLoad %float %in"}));
  Instruction* x = named(*module, "x");
  EXPECT_EQ(useCount(x), 0U);
  x->erase();
  EXPECT_EQ(faults(*module), "");
  EXPECT_EQ(all(*module, spv::OpDecorate).size(), 2U);
}

TEST(Interning, ReusesOnlyWhatIsUndecoratedAndPresent) {
  const auto module = load(shader(
      {.decorations = "OpDecorate %strided ArrayStride 16", .globals = R"(%u2 = OpConstant %uint 2
                                                 %strided = OpTypeArray %float %u2)"}));
  EXPECT_EQ(floatType(*module), first(*module, spv::OpTypeFloat));
  Instruction* plain = arrayType(*module, floatType(*module), 2);
  EXPECT_NE(plain, first(*module, spv::OpTypeArray));
  EXPECT_EQ(plain, arrayType(*module, floatType(*module), 2));
  plain->erase();
  EXPECT_NE(plain, arrayType(*module, floatType(*module), 2));
  EXPECT_EQ(faults(*module), "");
}

TEST(Globals, MoveWithAllThatDependsOnThem) {
  const auto module = load(shader({.globals = R"(%list = OpTypeArray %float %i2
                                                 %zeros = OpConstantNull %list
                                                 %pointer = OpTypePointer Private %list
                                                 %variable = OpVariable %pointer Private)"}));
  Instruction* list = first(*module, spv::OpTypeArray);
  list->operand(1).set(uintConstant(*module, 5));
  module->moveToEnd(list);
  EXPECT_EQ(faults(*module), "");
}

TEST(Builder, MakesAValidShaderFromNothing) {
  Module module;
  module.addCapability(spv::CapabilityShader);
  module.add(Section::MemoryModel, spv::OpMemoryModel, nullptr,
             {spv::AddressingModelLogical, spv::MemoryModelGLSL450});
  Instruction* number = floatType(module);
  Instruction* colour =
      addGlobalVariable(module, "colour", spv::StorageClassOutput, vectorType(module, number, 4));
  decorate(module, colour, {spv::DecorationLocation, 0});

  Builder twice = Builder::inNewFunction(module, "twice", number, {number});
  twice.returnValue(twice.apply(spv::OpFAdd, twice.parameter(0), twice.parameter(0)));

  Builder main = Builder::inNewFunction(module, "main", voidType(module));
  Instruction* total = main.localVariable(number);
  Instruction* one = floatConstant(module, 1);
  main.store(total, one);
  auto below = [&](float limit) {
    return main.compare(spv::OpFOrdLessThan, main.load(total), floatConstant(module, limit));
  };
  main.loopWhile([&] { return below(8); },
                 [&] {
                   main.ifThen(below(0), [&] { main.emit(spv::OpKill, nullptr); });
                   main.store(total, main.call(twice.function(), {main.load(total)}));
                 });
  Instruction* grey = main.splat(main.load(total), 4);
  main.store(colour, grey);
  main.store(main.element(colour, 3), main.select(below(9), one, main.extract(grey, 0)));
  main.returnValue();

  const EntryPoint entry =
      EntryPoint::add(module, spv::ExecutionModelFragment, main.function(), "main");
  entry.setMode(spv::ExecutionModeOriginUpperLeft);
  entry.completeInterfaceList();
  EXPECT_EQ(faults(module), "");
  EXPECT_EQ(callTree(entry.function()), (std::vector{main.function(), twice.function()}));
}

TEST(Builder, InsertsAfterPhisAndBeforeMerges) {
  const auto module = load(producerShader("dxc", 3));
  Instruction* one = floatConstant(*module, 1);
  for (const Function* function : module->functions()) {
    for (Block* block : function->blocks()) {
      Builder::atStart(*module, block).apply(spv::OpFNegate, one);
      Builder::before(*module, block->terminator()).apply(spv::OpFNegate, one);
    }
  }
  EXPECT_EQ(all(*module, spv::OpFNegate).size(), 12U);
  EXPECT_EQ(faults(*module), "");
}

TEST(Clone, StandsInForItsOriginal) {
  const auto module = load(busyShader({.lineInfo = true}));
  Function* original = Call{first(*module, spv::OpFunctionCall)}.callee();
  Function* clone = cloneFunction(*module, original);
  EXPECT_EQ(clone->instructions().size(), original->instructions().size());
  original->replaceUsesWith(clone);
  original->eraseWithBody();
  EXPECT_EQ(faults(*module), "");
}

TEST(Verifier, NamesEachFault) {
  const std::string diamond = R"(OpSelectionMerge %join None  OpBranchConditional %true %side %join
                                 %side = OpLabel  %x = OpLoad %float %in  OpBranch %join
                                 %join = OpLabel )";
  const std::string helper = R"(%helper = OpFunction %float None %unary
                                %p = OpFunctionParameter %float  %start = OpLabel )";
  const std::pair<std::string, Parts> cases[] = {
      {"does not dominate", {.body = diamond + "OpStore %out %x"}},
      {"does not dominate", {.body = "OpStore %out %x  %x = OpLoad %float %in"}},
      {"does not dominate", {.body = diamond + "%y = OpPhi %float %x %entry %x %side"}},
      {"misses a predecessor", {.body = diamond + "%y = OpPhi %float %x %side"}},
      {"no predecessor", {.body = diamond + "%y = OpPhi %float %x %side %x %join"}},
      {"mixes types", {.body = diamond + "%y = OpPhi %float %x %side %i1 %entry"}},
      {"start of its block", {.body = "OpStore %out %f1  %y = OpPhi %float"}},
      {"not at the start", {.body = diamond + "%v = OpVariable %local Function"}},
      {"precede the terminator", {.body = "OpSelectionMerge %entry None  OpStore %out %f1"}},
      {"pointer's type", {.body = "OpStore %out %i1"}},
      {"pointer's type", {.body = "%x = OpLoad %int %in"}},
      {"changes storage class", {.body = "%x = OpAccessChain %local %out"}},
      {"not a boolean", {.body = "OpBranchConditional %i1 %next %next  %next = OpLabel"}},
      {"passes the wrong type",
       {.body = "%x = OpFunctionCall %float %helper %i1",
        .functions = helper + "OpReturnValue %p  OpFunctionEnd"}},
      {"returns the wrong type", {.functions = helper + "OpReturnValue %i1  OpFunctionEnd"}},
      {"another function",
       {.body = "OpStore %out %p", .functions = helper + "OpReturnValue %p  OpFunctionEnd"}},
  };
  for (auto [fault, parts] : cases) {
    parts.globals = "%unary = OpTypeFunction %float %float";
    EXPECT_EQ(excerpt(verify(*load(shader(parts))).value_or(Error{}).message, fault), fault);
  }
}

TEST(Verifier, CatchesCarelessEdits) {
  const std::pair<std::string, void (*)(Module&)> cases[] = {
      {"uses an erased value", [](Module& module) { first(module, spv::OpLoad)->erase(); }},
      {"outside the module", [](Module& module) { first(module, spv::OpStore)->unlink(); }},
      {"no terminator", [](Module& module) { first(module, spv::OpReturn)->erase(); }},
      {"precedes its type",
       [](Module& module) {
         Instruction* type = boolType(module);
         type->unlink();
         module.globals().append(type);
       }},
  };
  for (const auto& [fault, edit] : cases) {
    const auto module = load(shader({.body = "%x = OpLoad %float %in  OpStore %out %x"}));
    edit(*module);
    EXPECT_EQ(excerpt(verify(*module).value_or(Error{}).message, fault), fault);
  }
}

TEST(Printer, ShowsTypesConstantsAndAnnotationsInPlace) {
  const Spirv words = assemble(R"(
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint Vertex %1 "main" %2
    %3 = OpString "a\"b"
    OpName %1 "main(vf4;"
    OpName %2 "out.var"
    OpMemberDecorate %4 0 BuiltIn ClipDistance
    OpDecorate %4 Block
    %void = OpTypeVoid
    %5 = OpTypeFunction %void
    %int = OpTypeInt 32 1
    %float = OpTypeFloat 32
    %zero = OpConstant %int 0
    %two = OpConstant %int 2
    %half = OpConstant %float -0.5
    %array = OpTypeArray %float %two
    %4 = OpTypeStruct %array
    %block = OpTypePointer Output %4
    %element = OpTypePointer Output %float
    %2 = OpVariable %block Output
    %1 = OpFunction %void None %5
    %6 = OpLabel
    %7 = OpAccessChain %element %2 %zero %zero
    OpNop !0x00027FF0 %7
    OpLine %3 12 1
    OpStore %7 %half Volatile|Aligned 4
    OpReturn
    OpFunctionEnd)");
  EXPECT_EQ(print(*load(words)), R"(SPIR-V 1.0
Capability Shader
MemoryModel Logical, GLSL450
EntryPoint Vertex, %main.1, "main", %out_var.2
%3 = String "a\"b"
%5 = TypeFunction void
%4 = TypeStruct array<f32, 2> [.0 BuiltIn ClipDistance, Block]
%out_var.2: ptr<Output, %4> = Variable Output

function %main.1(): void {
%6:
  %7: ptr<Output, f32> = AccessChain %out_var.2, 0, 0
  Nop
  Op32752 raw(7)
  Store %7, -0.5, Volatile|Aligned, 4  ; line 12
  Return  ; line 12
}
)");
}

// The blocks that the entry reaches without passing through `removed`.
std::vector<Block*> reachedWithout(const Function* function, const Block* removed) {
  std::vector<Block*> reached;
  auto add = [&](Block* block) {
    if (block != removed && std::ranges::count(reached, block) == 0) reached.push_back(block);
  };
  add(function->entryBlock());
  for (size_t next = 0; next != reached.size();) {
    for (Block* successor : reached[next++]->successors()) add(successor);
  }
  return reached;
}

Function* randomGraph(Module& module, std::mt19937& random) {
  Function* function = Builder::inNewFunction(module, "f", voidType(module)).function();
  std::vector<Block*> targets(1 + random() % 14);
  for (Block*& block : targets) {
    block = module.create(spv::OpLabel, nullptr)->asBlock();
    function->blockList().append(block);
  }
  for (Block* block : function->blocks()) {
    auto target = [&] { return targets[random() % targets.size()]; };
    Args args{uintConstant(module, 0), target()};
    for (Word i = random() % 3; i > 0; --i) args.insert(args.end(), {i, target()});
    Builder::atEnd(module, block).emit(spv::OpSwitch, nullptr, args);
  }
  return function;
}

TEST(Dominators, AgreeWithTheDefinitionOnRandomGraphs) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    Module module;
    const Function* function = randomGraph(module, random);
    const Dominators dominators(function);
    auto frontiers = dominators.frontiers();
    const std::vector<Block*> reachable = reachedWithout(function, nullptr);
    ASSERT_TRUE(std::ranges::is_permutation(dominators.order(), reachable));

    for (Block* a : reachable) {
      const std::vector<Block*> free = reachedWithout(function, a);
      auto dominated = [&](Block* block) { return std::ranges::count(free, block) == 0; };
      for (Block* b : reachable) {
        ASSERT_EQ(dominators.dominates(a, b), dominated(b));
        const bool strictly = a != b && dominated(b);
        const Block* parent = dominators.immediateDominator(b);
        ASSERT_EQ(parent && dominators.dominates(a, parent), strictly);
        const bool borders = std::ranges::any_of(reachable, [&](Block* from) {
          return dominated(from) && std::ranges::count(from->successors(), b) > 0;
        });
        ASSERT_EQ(std::ranges::count(frontiers[a], b), borders && !strictly ? 1 : 0);
      }
    }
  }
}

// One line for each item, sorted, since compilers differ in the order of their variables.
std::vector<std::string> describeInterface(const Spirv& words, size_t entry = 0) {
  const auto module = load(words);
  const Interface interface(entryPoints(*module).at(entry));
  std::vector<std::string> lines;
  for (const InterfaceItem& item : interface.items()) {
    std::string line = item.isOutput ? "out " : "in ";
    if (item.builtIn) line += "built-in " + std::to_string(*item.builtIn);
    if (item.location) {
      line += item.name + " at " + std::to_string(*item.location) + "." +
              std::to_string(item.component) + "+" + std::to_string(item.locationCount);
    }
    lines.push_back(line + " " + printType(item.type) + (item.perVertex ? " per-vertex" : "") +
                    (item.read ? " read" : "") + (item.written ? " written" : ""));
  }
  std::ranges::sort(lines);
  return lines;
}

TEST(Interface, FlattensBlocksAndVertexArrays) {
  const Spirv words = compileGlsl(Stage::TessControl, R"(#version 450
    layout(vertices = 3) out;
    in gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[2]; } gl_in[gl_MaxPatchVertices];
    layout(location = 1) in Data { dvec4 wide; mat3 frame; } data[];
    layout(location = 0, component = 2) in vec2 packed[];
    layout(location = 0) out Result { float a; layout(location = 5) float b; float c; } result[];
    layout(location = 8) patch out float perPatch[3];
    void fill() { result[gl_InvocationID].b = gl_in[0].gl_ClipDistance[1]; }
    void main() {
      fill();
      perPatch[1] += data[1].frame[0][0];
      gl_TessLevelInner[0] = 1.0;
    })");
  const std::vector<std::string> expected = {
      "in built-in 0 vec4<f32> per-vertex",
      "in built-in 3 array<f32, 2> per-vertex read",
      "in built-in 8 i32 read",
      "in frame at 3.0+3 mat3<vec3<f32>> per-vertex read",
      "in packed at 0.2+1 vec2<f32> per-vertex",
      "in wide at 1.0+2 vec4<f64> per-vertex",
      "out a at 0.0+1 f32 per-vertex",
      "out b at 5.0+1 f32 per-vertex written",
      "out built-in 12 array<f32, 2> written",
      "out c at 6.0+1 f32 per-vertex",
      "out perPatch at 8.0+3 array<f32, 3> read written",
  };
  EXPECT_EQ(describeInterface(words), expected);
}

TEST(Interface, BelongsToOneEntryPoint) {
  const Spirv words = producerShader("slang", 5);
  EXPECT_EQ(describeInterface(words, 0),
            std::vector<std::string>{"out built-in 0 vec4<f32> written"});
  EXPECT_EQ(describeInterface(words, 1),
            std::vector<std::string>{"out  at 0.0+1 vec4<f32> written"});
}

TEST(Interface, CountsAnInitializerAsAWrite) {
  const auto module = load(producerShader("dxvk", 6));
  first(*module, spv::OpAccessChain)->next()->erase();
  const Interface interface(entryPoints(*module).at(0));
  EXPECT_TRUE(interface.output(spv::BuiltInClipDistance)->written);
  EXPECT_EQ(interface.input(spv::BuiltInClipDistance), nullptr);
}

TEST(Interface, ListFollowsTheSpirvVersion) {
  for (const auto& [minor, listed] : {std::pair{3, 3U}, std::pair{4, 5U}}) {
    const auto module = load(busyShader({.spirvMinor = minor}));
    const EntryPoint entry = entryPoints(*module).at(0);
    entry.setInterfaceList({});
    entry.completeInterfaceList();
    EXPECT_EQ(entry.interfaceList().size(), listed);
    EXPECT_EQ(faults(*module), "");
  }
}

}  // namespace
}  // namespace underpass::test
