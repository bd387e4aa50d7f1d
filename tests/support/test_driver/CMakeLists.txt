add_library(underpass_test_spirv_scan STATIC spirv_scan.cpp spirv_words.cpp)

set(tables ${PROJECT_BINARY_DIR}/generated/tests/support/test_driver/tables.inc)
file(GLOB profiles CONFIGURE_DEPENDS profiles/*.ini)
set(inputs ${VULKAN_REGISTRY} ${SPIRV_GRAMMAR_DIR}/spirv.core.grammar.json
  ${CMAKE_CURRENT_SOURCE_DIR}/items.ini ${profiles})
add_custom_command(OUTPUT ${tables}
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/generate_tables.py ${tables} ${inputs}
  DEPENDS generate_tables.py ${inputs}
  VERBATIM)

add_library(underpass_test_driver MODULE
  commands.cpp descriptors.cpp divisors.cpp entry.cpp failures.cpp features.cpp fixed_state.cpp
  formats.cpp journal.cpp lax_access.cpp layouts.cpp memory.cpp played.cpp queues.cpp
  resources.cpp shader_needs.cpp shaders.cpp uses.cpp ${tables})
target_link_libraries(underpass_test_driver PRIVATE
  underpass_test_spirv_scan underpass_ir Vulkan::Headers ${CMAKE_DL_LIBS})
# Its tables outlive exit handlers and are never freed, so it must be loaded only once.
target_link_options(underpass_test_driver PRIVATE LINKER:-z,nodelete LINKER:--no-undefined)

# Alone in its folder: older loaders take the order of layers from VK_LAYER_PATH.
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/test_driver/VkLayer_underpass_test_driver.json
  INPUT ${CMAKE_CURRENT_SOURCE_DIR}/manifest.json.in)
