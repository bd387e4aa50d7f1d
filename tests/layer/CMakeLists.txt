add_executable(layer_tests
  definitions_test.cpp dump_test.cpp failures_test.cpp features_test.cpp
  pipelines_test.cpp planes_requests_test.cpp played_uses_test.cpp services_test.cpp
  settings_test.cpp test_driver_test.cpp threads_test.cpp workload.cpp)
target_link_libraries(layer_tests PRIVATE
  underpass_test_harness underpass_common nlohmann_json::nlohmann_json xxhash_header_only)
target_compile_definitions(layer_tests PRIVATE
  LOCALE_FOLDER="${CMAKE_CURRENT_BINARY_DIR}"
  VULKAN_REGISTRY="${VULKAN_REGISTRY}"
  SOURCE_FOLDER="${PROJECT_SOURCE_DIR}"
  LAYER_MANIFEST="${UNDERPASS_MANIFEST_DIR}/VkLayer_underpass.json"
  INSTALL_COMMAND="'${CMAKE_COMMAND}' --install '${PROJECT_BINARY_DIR}'"
  INSTALLED_MANIFEST_FOLDER="${CMAKE_INSTALL_DATADIR}/vulkan/explicit_layer.d")

# A locale that writes decimals with a comma.
find_program(LOCALEDEF localedef NO_CMAKE_PATH REQUIRED)
add_custom_command(OUTPUT de_DE/LC_NUMERIC
  COMMAND ${LOCALEDEF} -i de_DE -f ISO-8859-1 ${CMAKE_CURRENT_BINARY_DIR}/de_DE)
target_sources(layer_tests PRIVATE de_DE/LC_NUMERIC)

add_test(NAME layer COMMAND layer_tests --gtest_brief=1)
set_tests_properties(layer PROPERTIES TIMEOUT 300)
add_test(NAME layer.kernels COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/kernels_test.py
  ${PROJECT_BINARY_DIR}/generated/layer)
