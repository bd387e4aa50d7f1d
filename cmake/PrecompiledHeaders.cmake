# Most of the compiler's time goes into the same headers. This hides a missing include, so users
# build as CI does. scripts/lint and scripts/test-cross read the sources without it.
option(UNDERPASS_PRECOMPILE_HEADERS "Precompile common headers for the large targets" ON)

# Each gets the standard headers, and the ones after its name.
function(underpass_precompile target)
  set(headers algorithm array bit cmath deque filesystem fstream functional map memory mutex optional
    set shared_mutex span string unordered_map unordered_set variant vector ${ARGN})
  list(TRANSFORM headers REPLACE "(.+)" "$<$<COMPILE_LANGUAGE:CXX>:<\\1$<ANGLE-R>>")
  if(NOT UNDERPASS_PRECOMPILE_HEADERS OR NOT TARGET ${target})
    return()
  endif()
  target_precompile_headers(${target} PRIVATE ${headers})
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    # <string> turns these off for itself, and GCC 12 forgets that in a precompiled header.
    target_compile_options(${target} PRIVATE
      -Wno-stringop-overflow -Wno-stringop-overread -Wno-array-bounds)
  endif()
endfunction()

underpass_precompile(underpass_ir)
underpass_precompile(underpass_passes ir/builder.h ir/interface.h passes/core/pass.h)
underpass_precompile(underpass_layer vulkan/vulkan_core.h layer/core/command_buffer.h layer/core/hook.h)
underpass_precompile(underpass fmt/format.h nlohmann/json.hpp)
underpass_precompile(underpass_test_driver vulkan/vulkan_core.h)
foreach(target unit_tests render_tests layer_tests underpass_test_harness)
  underpass_precompile(${target} gtest/gtest.h vulkan/vulkan_core.h)
endforeach()
underpass_precompile(stage_tests tests/render/stages/studio.h)
