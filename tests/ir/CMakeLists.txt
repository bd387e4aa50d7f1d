add_executable(unit_tests modules.cpp spirv_test.cpp structure_test.cpp)
target_link_libraries(unit_tests PRIVATE underpass_passes underpass_test_shaders GTest::gtest_main)
target_compile_definitions(unit_tests PRIVATE
  PRODUCERS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/producers")

add_test(NAME unit COMMAND unit_tests --gtest_brief=1)
