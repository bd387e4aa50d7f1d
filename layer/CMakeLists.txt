# A new file needs no line here, and a new feature only one in catalogue.txt.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS *.comp)
file(GLOB_RECURSE shared_glsl CONFIGURE_DEPENDS *.glsl)
file(GLOB_RECURSE contracts CONFIGURE_DEPENDS contract.h)

add_library(underpass_layer MODULE ${sources})
underpass_embed_shaders(underpass_layer ${kernels}
  INCLUDES ${shared_glsl} ${contracts} ${PROJECT_SOURCE_DIR}/passes/prepass/contract.h)
target_link_libraries(underpass_layer PRIVATE
  underpass_common xxhash_header_only nlohmann_json::nlohmann_json)
target_compile_definitions(underpass_layer PRIVATE
  VK_NO_PROTOTYPES UNDERPASS_VERSION="${PROJECT_VERSION}")
# It is never unloaded, since its two global tables are never freed.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/entry/exports.map)
target_link_options(underpass_layer PRIVATE
  LINKER:--version-script=${exports} LINKER:--no-undefined LINKER:-z,nodelete)
set_target_properties(underpass_layer PROPERTIES
  OUTPUT_NAME VkLayer_underpass${UNDERPASS_SUFFIX}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR}
  LINK_DEPENDS ${exports})
install(TARGETS underpass_layer LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(FILES ${UNDERPASS_MANIFEST} DESTINATION ${CMAKE_INSTALL_DATADIR}/vulkan/explicit_layer.d)
