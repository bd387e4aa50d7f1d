find_package(Vulkan REQUIRED)

target_sources(underpass PRIVATE
  bisect.cpp
  clients.cpp
  cure.cpp
  diagnosis.cpp
  doctor.cpp
  environment.cpp
  finding.cpp
  judge.cpp
  layer_files.cpp
  probe.cpp
  process.cpp
  run.cpp
  search.cpp
  suspects.cpp)
target_link_libraries(underpass PRIVATE
  Vulkan::Vulkan fmt::fmt ${CMAKE_DL_LIBS})

# Relative, so that the build tree and a moved installed tree both work.
file(RELATIVE_PATH manifests
  ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/vulkan/explicit_layer.d)
set_source_files_properties(environment.cpp TARGET_DIRECTORY underpass PROPERTIES
  COMPILE_DEFINITIONS UNDERPASS_MANIFESTS_FROM_COMMAND="${manifests}")
