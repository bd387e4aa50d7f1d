add_executable(stage_tests
  assembly_test.cpp
  capture_order_test.cpp
  capture_test.cpp
  commands_test.cpp
  descriptors_test.cpp
  divisors.cpp
  divisors_test.cpp
  draws_test.cpp
  formats_test.cpp
  kernels_test.cpp
  layers_test.cpp
  patch_data_test.cpp
  patch_draws_test.cpp
  played_divisors_test.cpp
  recipe.cpp
  scratch_test.cpp
  shaders_test.cpp
  studio.cpp
  suspended_test.cpp
  tessellator_test.cpp
  together_test.cpp
  variants_test.cpp)
target_link_libraries(stage_tests PRIVATE fmt::fmt underpass_test_harness)
set_target_properties(stage_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/..)
