add_library(underpass_exercises STATIC
  exercise_settings.cpp exercise_spirv.cpp mutate.cpp neighbours.cpp request.cpp)
target_link_libraries(underpass_exercises PUBLIC underpass_passes underpass_common)

# Every build compiles the fuzzers' entry points. Only that of scripts/fuzz can link them.
option(UNDERPASS_LINK_FUZZERS "Link the fuzzers, which needs Clang's libFuzzer" OFF)
foreach(fuzzer settings_fuzzer spirv_fuzzer)
  if(UNDERPASS_LINK_FUZZERS)
    add_executable(${fuzzer} ${fuzzer}.cpp)
    target_link_options(${fuzzer} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${fuzzer} OBJECT ${fuzzer}.cpp)
  endif()
  target_link_libraries(${fuzzer} PRIVATE underpass_exercises)
endforeach()
if(UNDERPASS_LINK_FUZZERS)
  set_source_files_properties(${PROJECT_SOURCE_DIR}/passes/geometry/count_emits.cpp
    TARGET_DIRECTORY underpass_passes
    PROPERTIES COMPILE_DEFINITIONS FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)
  target_compile_options(underpass_exercises PRIVATE -O1)
  target_compile_options(spirv_fuzzer PRIVATE -O1)
  set_source_files_properties(mutate.cpp spirv_fuzzer.cpp PROPERTIES
    COMPILE_OPTIONS -fno-sanitize=all)
endif()

target_sources(unit_tests PRIVATE
  cache_test.cpp
  conversions.cpp
  hidden_opcodes_test.cpp
  interpreter.cpp
  limits_test.cpp
  pipelines.cpp
  saved_inputs_test.cpp
  validity_test.cpp)
target_link_libraries(unit_tests PRIVATE underpass_exercises Threads::Threads)
target_compile_definitions(unit_tests PRIVATE FUZZ_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
