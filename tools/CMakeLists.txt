add_subdirectory(offscreen)

add_executable(underpass
  dump.cpp files.cpp info.cpp isolate.cpp lower.cpp opt.cpp out_of_memory.cpp printable.cpp
  specialization.cpp validate.cpp entry/main.cpp)
target_link_libraries(underpass PRIVATE underpass_common CLI11::CLI11 spirv_tools
  nlohmann_json::nlohmann_json)
target_compile_definitions(underpass PRIVATE UNDERPASS_VERSION="${PROJECT_VERSION}")
# Its time goes into the libraries, and full optimization would double the time to build it.
target_compile_options(underpass PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
set_target_properties(underpass PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_BINDIR}
  # SPIRV-Tools may be a shared library in an SDK.
  INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS underpass)

add_subdirectory(inspect)
add_subdirectory(launch)
add_subdirectory(replay)
add_subdirectory(selftest)
