if(CMAKE_CROSSCOMPILING)
  # CMAKE_PREFIX_PATH then holds the target's programs, which the build cannot run.
  set(host_programs_only NO_CMAKE_PATH)
endif()
find_program(GLSLANG_VALIDATOR glslangValidator ${host_programs_only} REQUIRED)

# Compiles each shader to a list of words that "<its path from the root>.inc" includes. A shader may
# include the .glsl files beside it, and the files after INCLUDES.
function(underpass_embed_shaders target)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" INCLUDES)
  foreach(shader IN LISTS given_UNPARSED_ARGUMENTS)
    cmake_path(ABSOLUTE_PATH shader)
    cmake_path(RELATIVE_PATH shader BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE name)
    set(output ${PROJECT_BINARY_DIR}/generated/${name}.inc)
    cmake_path(GET output PARENT_PATH folder)
    file(MAKE_DIRECTORY ${folder})
    cmake_path(GET shader PARENT_PATH source_folder)
    # glslang's own dependency files break on paths with spaces.
    file(GLOB includes ${source_folder}/*.glsl)
    add_custom_command(OUTPUT ${output}
      COMMAND ${GLSLANG_VALIDATOR} --quiet -V -x -I${PROJECT_SOURCE_DIR} -o ${output} ${shader}
      DEPENDS ${shader} ${includes} ${given_INCLUDES}
      VERBATIM)
    target_sources(${target} PRIVATE ${output})
  endforeach()
endfunction()
