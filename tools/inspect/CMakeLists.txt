set(page page/page.html page/page.css page/elements.js page/code.js page/draws.js
  page/detail.js page/list.js)
set(embedded_page ${PROJECT_BINARY_DIR}/generated/tools/inspect/page.inc)
add_custom_command(OUTPUT ${embedded_page}
  COMMAND Python3::Interpreter page/embed.py ${embedded_page} ${page}
  DEPENDS page/embed.py ${page}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  VERBATIM)
# A rule serves only the targets of its own folder.
add_custom_target(underpass_report_page DEPENDS ${embedded_page})
add_dependencies(underpass underpass_report_page)

target_sources(underpass PRIVATE
  catalog.cpp check_translation.cpp comparison.cpp compile.cpp compile_edits.cpp decompile.cpp
  diff.cpp draws.cpp line_diff.cpp listing.cpp lookup.cpp replace_folder.cpp
  report.cpp report_sources.cpp shader.cpp show.cpp start_edit.cpp text_file.cpp tidy_glsl.cpp
  unified.cpp)
target_link_libraries(underpass PRIVATE
  fmt::fmt-header-only glslang::SPIRV glslang::glslang glslang::glslang-default-resource-limits
  spirv-cross-c-shared xxhash_header_only)
