// Fails the call that the journal chooses, and counts the objects that are alive.

#include <algorithm>
#include <bit>
#include <tuple>

#include "tests/support/test_driver/state.h"

namespace underpass::test::driver {
namespace {

// A failed creation leaves its handle undefined.
constexpr uint64_t kGarbage = 0xabababababababab;

// A command's name, as a template argument.
struct Name {
  consteval Name(const char* name) {  // NOLINT(google-explicit-constructor)
    std::ranges::copy(std::string_view(name), text);
  }
  char text[48]{};
};

template <typename Command>
Command below(const void* dispatchable, const Name& name) {
  return reinterpret_cast<Command>(deviceOf(dispatchable).belowFailures.at(name.text));
}

template <typename Command, Name kName, Name kKind = "">
struct Calls;

template <typename Result, typename Owner, typename... Rest, Name kName, Name kKind>
struct Calls<Result (*)(Owner, Rest...), kName, kKind> {
  static Result forward(Owner owner, Rest... rest) {
    return below<Result (*)(Owner, Rest...)>(owner, kName)(owner, rest...);
  }

  static VKAPI_ATTR VkResult VKAPI_CALL attempt(Owner owner, Rest... rest) {
    return failsNow(kName.text) ? kInjectedError : forward(owner, rest...);
  }

  static VKAPI_ATTR VkResult VKAPI_CALL create(Owner owner, Rest... rest) {
    const VkResult result = attempt(owner, rest...);
    auto& handle = *std::get<2>(std::tie(rest...));
    if (result == VK_SUCCESS) countLive(kKind.text, 1);
    if (result == kInjectedError) handle = std::bit_cast<std::decay_t<decltype(handle)>>(kGarbage);
    return result;
  }

  static VKAPI_ATTR void VKAPI_CALL destroy(Owner owner, Rest... rest) {
    const auto handle = std::bit_cast<uint64_t>(std::get<0>(std::tie(rest...)));
    if (handle == kGarbage) {
      return reportViolation(kName.text, "the handle of a failed creation");
    }
    if (handle) countLive(kKind.text, -1);
    forward(owner, rest...);
  }
};

// Each pipeline of a batch can fail while the others are made.
template <Name kName, typename Info>
VKAPI_ATTR VkResult VKAPI_CALL createPipelines(VkDevice device, VkPipelineCache cache,
                                               uint32_t count, const Info* infos,
                                               const VkAllocationCallbacks* allocator,
                                               VkPipeline* pipelines) {
  const auto next = below<decltype(&createPipelines<kName, Info>)>(device, kName);
  VkResult result = next(device, cache, count, infos, allocator, pipelines);
  for (VkPipeline& pipeline : std::span(pipelines, count)) {
    if (failsNow(kName.text)) {
      below<PFN_vkDestroyPipeline>(device, "vkDestroyPipeline")(device, pipeline, allocator);
      pipeline = VK_NULL_HANDLE;
      result = kInjectedError;
    }
    if (pipeline) countLive("Pipeline", 1);
  }
  return result;
}

VKAPI_ATTR VkResult VKAPI_CALL createShaders(VkDevice device, uint32_t count,
                                             const VkShaderCreateInfoEXT* infos,
                                             const VkAllocationCallbacks* allocator,
                                             VkShaderEXT* shaders) {
  std::fill_n(shaders, count, VK_NULL_HANDLE);
  const VkResult result = Calls<PFN_vkCreateShadersEXT, "vkCreateShadersEXT">::attempt(
      device, count, infos, allocator, shaders);
  for (VkShaderEXT shader : std::span(shaders, count)) {
    if (shader) countLive("Shader", 1);
  }
  return result;
}

}  // namespace

bool failsNow(const char* command) {
  bool fails = false;
  record([&](Journal& to) {
    fails = to.callsBeforeFailure == 0;
    if (fails) to.failedCommand = command;
    if (to.callsBeforeFailure >= 0) --to.callsBeforeFailure;
  });
  return fails;
}

void countLive(const char* kind, int change) {
  record([&](Journal& to) {
    to.liveObjects[kind] += change;
    if (to.liveObjects[kind] == 0) to.liveObjects.erase(kind);
  });
}

#define CALL(how, command, kind) \
  UNDERPASS_HOOK(command, (Calls<PFN_##command, #command, #kind>::how))
#define FALLIBLE(command) CALL(attempt, command, )
#define OBJECT(kind) CALL(create, vkCreate##kind, kind), CALL(destroy, vkDestroy##kind, kind)

std::span<const Hook> failureHooks() {
  static const Hook kHooks[] = {
      OBJECT(Buffer),
      OBJECT(CommandPool),
      OBJECT(DescriptorSetLayout),
      OBJECT(PipelineLayout),
      OBJECT(QueryPool),
      OBJECT(RenderPass),
      OBJECT(Sampler),
      OBJECT(ShaderModule),
      CALL(create, vkCreateRenderPass2, RenderPass),
      CALL(create, vkCreateRenderPass2KHR, RenderPass),
      CALL(create, vkAllocateMemory, Memory),
      CALL(destroy, vkFreeMemory, Memory),
      FALLIBLE(vkBindBufferMemory),
      FALLIBLE(vkMapMemory),
      FALLIBLE(vkAllocateCommandBuffers),
      FALLIBLE(vkBeginCommandBuffer),
      FALLIBLE(vkEndCommandBuffer),
      FALLIBLE(vkQueueSubmit),
      UNDERPASS_HOOK(vkCreateGraphicsPipelines, createPipelines<"vkCreateGraphicsPipelines">),
      UNDERPASS_HOOK(vkCreateComputePipelines, createPipelines<"vkCreateComputePipelines">),
      CALL(destroy, vkDestroyPipeline, Pipeline),
      UNDERPASS_HOOK(vkCreateShadersEXT, createShaders),
      CALL(destroy, vkDestroyShaderEXT, Shader),
  };
  return kHooks;
}

}  // namespace underpass::test::driver
