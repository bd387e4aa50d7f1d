set(generated ${PROJECT_BINARY_DIR}/generated/layer/vulkan)
add_custom_command(OUTPUT ${generated}/dispatch.h ${generated}/registry_tables.inc
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/vulkan/generate_tables.py
          ${VULKAN_REGISTRY} ${generated}
  DEPENDS vulkan/generate_tables.py ${VULKAN_REGISTRY}
  VERBATIM)

# Apart from the rest so that tests can call it without a loader.
add_library(underpass_settings STATIC
  settings/paths.cpp settings/settings.cpp settings/shader_filter.cpp settings/sources.cpp
  settings/text.cpp)
target_link_libraries(underpass_settings PUBLIC underpass_passes Vulkan::Headers)

# The header for applications.
add_library(underpass_headers INTERFACE)
add_library(Underpass::headers ALIAS underpass_headers)
set_target_properties(underpass_headers PROPERTIES EXPORT_NAME headers)
target_include_directories(underpass_headers INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(underpass_headers INTERFACE Vulkan::Headers)

add_library(underpass_layer MODULE
  capabilities.cpp
  device_request.cpp
  driver_facts.cpp
  entry.cpp
  log.cpp
  debug/dump_folder.cpp
  debug/pipeline_record.cpp
  debug/replace_folder.cpp
  debug/unmet_requests.cpp
  draw/command_table.cpp
  draw/gpu_buffer.cpp
  draw/recording.cpp
  draw/scratch.cpp
  draw/vertex_state.cpp
  hooks/command_buffer.cpp
  hooks/device.cpp
  hooks/draw.cpp
  hooks/generated_commands.cpp
  hooks/indirect_reads.cpp
  hooks/instance.cpp
  hooks/physical_device.cpp
  hooks/pipeline.cpp
  hooks/render_pass.cpp
  hooks/shader.cpp
  hooks/shader_object.cpp
  parts/dynamic_parts.cpp
  parts/library.cpp
  parts/lifetimes.cpp
  parts/shader_binary.cpp
  parts/shader_object.cpp
  parts/whole_pipeline.cpp
  pipeline/choose.cpp
  pipeline/describe.cpp
  pipeline/plan.cpp
  pipeline/planes_request.cpp
  pipeline/rewritten.cpp
  pipeline/variants.cpp
  pipeline/vertex_input.cpp
  state/instance.cpp
  state/shader_code.cpp
  vulkan/chain.cpp
  vulkan/registry.cpp
  ${generated}/dispatch.h
  ${generated}/registry_tables.inc)
target_link_libraries(underpass_layer PRIVATE
  underpass_headers underpass_passes underpass_settings xxhash_header_only
  nlohmann_json::nlohmann_json)
add_subdirectory(recipe)
add_subdirectory(stages)
target_compile_definitions(underpass_layer PRIVATE
  VK_NO_PROTOTYPES UNDERPASS_VERSION="${PROJECT_VERSION}")
# It is never unloaded, since its two global tables are never freed.
target_link_options(underpass_layer PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
  LINKER:--no-undefined
  LINKER:-z,nodelete)
set_target_properties(underpass_layer PROPERTIES
  OUTPUT_NAME VkLayer_underpass${UNDERPASS_SUFFIX}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR}
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
install(TARGETS underpass_layer LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})

# The manifest names the library by a relative path, so an installed tree can be moved.
set(manifest_folder vulkan/explicit_layer.d)
file(RELATIVE_PATH LIBRARY_FOLDER
  ${CMAKE_INSTALL_FULL_DATADIR}/${manifest_folder} ${CMAKE_INSTALL_FULL_LIBDIR})
math(EXPR LIBRARY_BITS "8 * ${CMAKE_SIZEOF_VOID_P}")
set(manifest ${UNDERPASS_MANIFEST_DIR}/VkLayer_underpass${UNDERPASS_SUFFIX}.json)
configure_file(${PROJECT_SOURCE_DIR}/manifest/VkLayer_underpass.json.in ${manifest} @ONLY)
install(FILES ${manifest} DESTINATION ${CMAKE_INSTALL_DATADIR}/${manifest_folder})
