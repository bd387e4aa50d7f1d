#include "tests/render/stages/divisors.h"

#include "tests/support/mesa.h"

namespace underpass::test {

Stack divisorStack(const std::string& hide) {
  // The older validation layer does not know the KHR form.
  return {.validation = LAVAPIPE_IS_CURRENT(),
          .hide = hide,
          .synchronizationValidation = true,
          .stageFeatures = true,
          .play = ""};
}

Recipe dividedPoints(uint32_t divisor) {
  constexpr VkFormat kFormat = VK_FORMAT_R32G32B32A32_SFLOAT;
  return {.vertex = R"(
            layout(location = 0) in vec4 ofVertex;
            layout(location = 1) in vec4 divided;
            layout(location = 2) in vec4 ofInstance;
            layout(location = 0) out vec4 color;
            void main() {
              gl_Position = at(vec2(4 * gl_InstanceIndex + gl_VertexIndex % 4, push.a) + 0.5);
              gl_PointSize = 1;
              color = vec4(divided.z - 100, ofInstance.z + 32 * gl_BaseInstance,
                           ofVertex.z + 32 * gl_DrawID, 1);
            })",
          .bindings = {{0, sizeof(Vec4)},
                       {1, sizeof(Vec4), VK_VERTEX_INPUT_RATE_INSTANCE},
                       {2, sizeof(Vec4), VK_VERTEX_INPUT_RATE_INSTANCE}},
          .attributes = {{0, 0, kFormat}, {1, 1, kFormat}, {2, 2, kFormat}},
          .divisors = {{1, divisor}}};
}

Recipe dynamicPoints() {
  Recipe recipe = dividedPoints(2);  // Its static state must be ignored.
  recipe.dynamic = {VK_DYNAMIC_STATE_VERTEX_INPUT_EXT};
  return recipe;
}

void setDivisor(Studio& s, uint32_t divisor) {
  const Recipe recipe = dividedPoints(divisor);
  std::array<VkVertexInputBindingDescription2EXT, 3> bindings{};
  std::array<VkVertexInputAttributeDescription2EXT, 3> attributes{};
  for (uint32_t i = 0; i < 3; ++i) {
    bindings[i] = {.sType = VK_STRUCTURE_TYPE_VERTEX_INPUT_BINDING_DESCRIPTION_2_EXT,
                   .binding = i,
                   .stride = recipe.bindings[i].stride,
                   .inputRate = recipe.bindings[i].inputRate,
                   .divisor = i == 1 ? divisor : 1};
    attributes[i] = {VK_STRUCTURE_TYPE_VERTEX_INPUT_ATTRIBUTE_DESCRIPTION_2_EXT, nullptr, i, i,
                     recipe.attributes[i].format};
  }
  UNDERPASS_EXT(s, vkCmdSetVertexInputEXT)(s.commands, 3, bindings.data(), 3, attributes.data());
}

void bindDividedBuffers(Studio& s) {
  s.bindVertices(s.zigzag.handle, 0, 1);
  s.bindVertices(s.zigzag.handle, 3 * sizeof(Vec4), 2);
  // At no offset, where lavapipe 22.3 would misread them in an indirect draw.
  const Buffer indices =
      s.objects.bufferOf<uint16_t>({0, 7, 4, 2, 9}, VK_BUFFER_USAGE_INDEX_BUFFER_BIT);
  vkCmdBindIndexBuffer(s.commands, indices.handle, 0, VK_INDEX_TYPE_UINT16);
}

void drawInstances(Studio& s, DrawForm form, uint32_t firstInstance) {
  constexpr uint32_t kInstances = 7;
  const VkMultiDrawInfoEXT plain[] = {{4, 2}, {10, 2}};
  const VkMultiDrawIndexedInfoEXT indexed[] = {{1, 2, 4}, {3, 2, 8}};
  // A count, and from byte 4 and byte 36 on two commands of each kind.
  VkBuffer buffer = s.objects
                        .bufferOf<uint32_t>({2,                                     //
                                             2, kInstances, 4, firstInstance,       //
                                             2, kInstances, 10, firstInstance * 2,  //
                                             2, kInstances, 1, 4, firstInstance,    //
                                             2, kInstances, 3, 8, firstInstance * 2},
                                            VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT)
                        .handle;
  s.push({static_cast<int32_t>(form)});
  switch (form) {
    case DrawForm::Direct: return s.draw(4, kInstances, 4, firstInstance);
    case DrawForm::Indexed: return vkCmdDrawIndexed(s.commands, 4, kInstances, 1, 4, firstInstance);
    case DrawForm::Multi:
      return UNDERPASS_EXT(s, vkCmdDrawMultiEXT)(s.commands, 2, plain, kInstances, firstInstance,
                                                 sizeof(plain[0]));
    case DrawForm::MultiIndexed:
      return UNDERPASS_EXT(s, vkCmdDrawMultiIndexedEXT)(s.commands, 2, indexed, kInstances,
                                                        firstInstance, sizeof(indexed[0]), nullptr);
    case DrawForm::Indirect: return vkCmdDrawIndirect(s.commands, buffer, 4, 2, 16);
    case DrawForm::IndexedIndirect: return vkCmdDrawIndexedIndirect(s.commands, buffer, 36, 2, 20);
    case DrawForm::IndirectCount:
      return vkCmdDrawIndirectCount(s.commands, buffer, 4, buffer, 0, 2, 16);
    case DrawForm::IndexedIndirectCount:
      return vkCmdDrawIndexedIndirectCount(s.commands, buffer, 36, buffer, 0, 2, 20);
  }
}

}  // namespace underpass::test
