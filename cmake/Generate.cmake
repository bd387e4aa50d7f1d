# Runs generator/ while configuring, and again whenever one of its inputs changes.

# The manifest names the library by a relative path, so an installed tree can be moved.
file(RELATIVE_PATH LIBRARY_FOLDER
  ${CMAKE_INSTALL_FULL_DATADIR}/vulkan/explicit_layer.d ${CMAKE_INSTALL_FULL_LIBDIR})
math(EXPR LIBRARY_BITS "8 * ${CMAKE_SIZEOF_VOID_P}")
set(template ${PROJECT_BINARY_DIR}/generated/manifest_template.json)
configure_file(manifest/VkLayer_underpass.json.in ${template} @ONLY)
set(UNDERPASS_MANIFEST ${UNDERPASS_MANIFEST_DIR}/VkLayer_underpass${UNDERPASS_SUFFIX}.json)

file(GLOB_RECURSE inputs generator/*.py layer/catalogue.txt layer/description.ini)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${inputs} ${VULKAN_REGISTRY})
execute_process(
  COMMAND ${Python3_EXECUTABLE} -B -m generator ${VULKAN_REGISTRY} layer/catalogue.txt ${template}
          ${UNDERPASS_MANIFEST} ${PROJECT_BINARY_DIR}/generated
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  COMMAND_ERROR_IS_FATAL ANY)
