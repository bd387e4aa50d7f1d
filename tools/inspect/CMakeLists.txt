target_sources(underpass PRIVATE compile.cpp compile_edits.cpp printable.cpp replace_folder.cpp
  text_file.cpp)
target_link_libraries(underpass PRIVATE
  glslang::SPIRV glslang::glslang glslang::glslang-default-resource-limits xxhash_header_only)
