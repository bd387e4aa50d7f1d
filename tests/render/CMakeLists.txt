add_executable(render_tests
  bindings_test.cpp draw_parameters_test.cpp extremes_test.cpp fragment_test.cpp lowerings_test.cpp
  planes_extension_test.cpp planes_test.cpp primitives_test.cpp random_test.cpp routes_test.cpp
  shader_forms_test.cpp stages_test.cpp swiftshader_test.cpp treatments_test.cpp)
target_link_libraries(render_tests PRIVATE underpass_test_harness)

add_subdirectory(stages)

# The cases share devices, so each part runs as one process.
function(add_rendering_test name)
  add_test(NAME ${name} COMMAND ${ARGN} --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES TIMEOUT 600)
endfunction()

add_rendering_test(render_arm render_tests --play=arm-g715-r54)
add_rendering_test(render_beyond_arm render_tests --beyond=arm-g715-r54)
# Arm's driver has both stages and one captured stream, and the layer adds the rest to those.
add_rendering_test(stages_arm stage_tests --play=arm-g715-r54
  --gtest_filter=Together.*:ExactClipping.*:*Distances*:Capture.Streams*:ManyViewports.*:NativeStages.*:Seed/Mixed*)
# Many of their geometry shaders can be fused, so they run once more stored, in the least heap.
add_rendering_test(stages_stored stage_tests --play=panvk-g610
  VK_UNDERPASS_FUSE_STAGES=false VK_UNDERPASS_SCRATCH_MIB=1)
foreach(shard 0 1)
  add_rendering_test(stages_${shard} stage_tests)
  set_tests_properties(stages_${shard} PROPERTIES
    ENVIRONMENT "GTEST_TOTAL_SHARDS=2;GTEST_SHARD_INDEX=${shard}")
endforeach()
