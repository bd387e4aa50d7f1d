add_executable(render_tests
  bindings_test.cpp draw_parameters_test.cpp extremes_test.cpp fragment_test.cpp lowerings_test.cpp
  planes_extension_test.cpp planes_test.cpp primitives_test.cpp random_test.cpp routes_test.cpp
  shader_forms_test.cpp stages_test.cpp swiftshader_test.cpp treatments_test.cpp)
target_link_libraries(render_tests PRIVATE underpass_test_harness)

add_subdirectory(stages)

# The cases share devices, so each half runs as one process.
foreach(shard 0 1)
  add_test(NAME render_${shard} COMMAND render_tests --gtest_brief=1)
  add_test(NAME stages_${shard} COMMAND stage_tests --gtest_brief=1)
  set_tests_properties(render_${shard} stages_${shard} PROPERTIES TIMEOUT 600
    ENVIRONMENT "GTEST_TOTAL_SHARDS=2;GTEST_SHARD_INDEX=${shard}")
endforeach()
