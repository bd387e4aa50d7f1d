// A draw for which the heap has no room.

#include "tests/render/stages/patches.h"

namespace underpass::test {
namespace {

// The large draws are indirect, so the heap cannot grow for them beforehand.
TEST(FullHeap, TheOtherDrawsAreUnharmedWhereAnEmptyDispatchRunsOneGroup) {
  const Recipe doubling{.geometry = geometryShader("points", "points, max_vertices = 80", R"(
    void main() { for (int i = 0; i < push.a; ++i) put(vec2(-9), colors[0]); })")};
  const Recipe byId{.fragment = R"(
    layout(location = 0) out vec4 result;
    void main() { result = vec4(gl_PrimitiveID); })"};
  const std::pair<Recipe, uint32_t> tooLarge[] = {{{.geometry = ledger("points")}, 4000},
                                                  {doubling, 40},
                                                  {tiles("quads", "64"), 20},
                                                  {byId, 420}};
  for (const auto& [recipe, instances] : tooLarge) {
    const auto script = [&](bool withLargeDraw) {
      return [&, withLargeDraw](Studio& s) {
        VkPipeline small = s.pipeline({.geometry = ledger("points")});
        const Buffer command = s.objects.bufferOf<VkDrawIndirectCommand>(
            {{60, instances, 0, 0}}, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT);
        s.beginPass();
        s.bind(small);
        s.band("before");
        s.draw(9);
        s.use(recipe);
        if (withLargeDraw) vkCmdDrawIndirect(s.commands, command.handle, 0, 1, 0);
        s.bind(small);
        s.band("after");
        s.draw(9);
        s.endPass();
      };
    };
    Stack stack = stackOf(Platform::PoorLavapipe);
    stack.hide += ",empty_dispatches";
    stack.settings["SCRATCH_MIB"] = "1";
    Device device(stack);
    Studio studio(device, {});
    script(true)(studio);
    expectSameOutcome(performNatively(script(false)), studio.finish());
  }
}

}  // namespace
}  // namespace underpass::test
