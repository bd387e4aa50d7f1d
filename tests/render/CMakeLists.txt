add_executable(render_tests
  bindings_test.cpp draw_parameters_test.cpp extremes_test.cpp fragment_test.cpp lowerings_test.cpp
  planes_extension_test.cpp planes_test.cpp primitives_test.cpp random_test.cpp routes_test.cpp
  shader_forms_test.cpp stages_test.cpp swiftshader_test.cpp treatments_test.cpp)
target_link_libraries(render_tests PRIVATE underpass_test_harness)

add_executable(stage_tests
  stages/assembly_test.cpp stages/capture_test.cpp stages/commands_test.cpp stages/draws_test.cpp
  stages/formats_test.cpp stages/layers_test.cpp stages/patch_data_test.cpp
  stages/patch_draws_test.cpp stages/recipe.cpp stages/shaders_test.cpp stages/studio.cpp
  stages/tessellator_test.cpp stages/together_test.cpp)
target_link_libraries(stage_tests PRIVATE fmt::fmt underpass_test_harness)

# The cases share devices, so each half runs as one process.
foreach(shard 0 1)
  add_test(NAME render_${shard} COMMAND render_tests --gtest_brief=1)
  add_test(NAME stages_${shard} COMMAND stage_tests --gtest_brief=1)
  set_tests_properties(render_${shard} stages_${shard} PROPERTIES TIMEOUT 600
    ENVIRONMENT "GTEST_TOTAL_SHARDS=2;GTEST_SHARD_INDEX=${shard}")
endforeach()
