# What is installed beside the layer and the command, and how CPack wraps it all.

set(package underpass${UNDERPASS_SUFFIX})
set(documents ${CMAKE_INSTALL_DATAROOTDIR}/doc/${package})
install(FILES LICENSE DESTINATION ${documents} RENAME copyright)
install(FILES manifest/vk_layer_settings.txt DESTINATION ${documents})

if(NOT UNDERPASS_SUFFIX)
  include(CMakePackageConfigHelpers)
  set(config_folder ${CMAKE_INSTALL_DATADIR}/cmake/Underpass)
  set(version_file ${PROJECT_BINARY_DIR}/cmake/UnderpassConfigVersion.cmake)
  write_basic_package_version_file(${version_file} COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
  install(DIRECTORY include/underpass TYPE INCLUDE)
  install(TARGETS underpass_headers EXPORT UnderpassTargets
    INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT UnderpassTargets NAMESPACE Underpass:: DESTINATION ${config_folder})
  install(FILES cmake/UnderpassConfig.cmake ${version_file} DESTINATION ${config_folder})
endif()

set(CPACK_GENERATOR TGZ)
# dpkg-shlibdeps works out the dependencies, and knows only the host's libraries.
if(NOT CMAKE_CROSSCOMPILING AND EXISTS /etc/debian_version)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_PACKAGE_NAME ${package})
set(CPACK_PACKAGE_FILE_NAME ${package}-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The Underpass authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Vulkan layer that provides shader features a driver lacks")
set(CPACK_PACKAGE_DESCRIPTION
  "Underpass gives clip and cull distances, user clip planes, draw parameters,
geometry shaders and tessellation to drivers that lack them, and finds the
shader that a driver gets wrong.")
set(CPACK_STRIP_FILES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The layer does not link the loader, but is of no use without it.
if(NOT UNDERPASS_BUILD_COMMAND)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS libvulkan1)
endif()
set(CPACK_DEBIAN_PACKAGE_SUGGESTS libvulkan-dev)
include(CPack)
