add_executable(replay_tests application.cpp command.cpp replay_test.cpp spread.cpp)
target_link_libraries(replay_tests PRIVATE underpass_test_harness nlohmann_json::nlohmann_json)
target_compile_definitions(replay_tests PRIVATE
  LAYER_PATH="${UNDERPASS_MANIFEST_DIR}:${VALIDATION_FOLDER}:${PROJECT_BINARY_DIR}/test_driver")

add_test(NAME replay COMMAND replay_tests --gtest_brief=1)
set_tests_properties(replay PROPERTIES TIMEOUT 120)
