file(GLOB sources CONFIGURE_DEPENDS *.cpp)
target_sources(unit_tests PRIVATE ${sources})
set_source_files_properties(text_test.cpp TARGET_DIRECTORY unit_tests
  PROPERTIES COMPILE_DEFINITIONS TEXT_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/text")
