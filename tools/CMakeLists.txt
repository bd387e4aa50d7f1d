add_executable(underpass
  dump.cpp files.cpp info.cpp lower.cpp main.cpp opt.cpp specialization.cpp validate.cpp)
target_link_libraries(underpass PRIVATE underpass_passes CLI11::CLI11 spirv_tools
  nlohmann_json::nlohmann_json)
target_compile_definitions(underpass PRIVATE UNDERPASS_VERSION="${PROJECT_VERSION}")
set_target_properties(underpass PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_BINDIR}
  # SPIRV-Tools may be a shared library in an SDK.
  INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS underpass)

add_subdirectory(inspect)
add_subdirectory(launch)
add_subdirectory(replay)
