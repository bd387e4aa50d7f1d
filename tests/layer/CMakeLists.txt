add_executable(layer_tests
  definitions_test.cpp features_test.cpp pipelines_test.cpp settings_test.cpp test_driver_test.cpp)
target_link_libraries(layer_tests PRIVATE
  underpass_test_harness underpass_settings nlohmann_json::nlohmann_json)
target_compile_definitions(layer_tests PRIVATE
  SOURCE_FOLDER="${PROJECT_SOURCE_DIR}"
  LAYER_MANIFEST="${UNDERPASS_MANIFEST_DIR}/VkLayer_underpass.json"
  INSTALL_COMMAND="'${CMAKE_COMMAND}' --install '${PROJECT_BINARY_DIR}'"
  INSTALLED_MANIFEST_FOLDER="${CMAKE_INSTALL_DATADIR}/vulkan/explicit_layer.d")

add_test(NAME layer COMMAND layer_tests --gtest_brief=1)
set_tests_properties(layer PROPERTIES TIMEOUT 300)
