add_executable(underpass_released_header header.c)
target_compile_options(underpass_released_header PRIVATE -std=c99 -pedantic-errors)
target_link_libraries(underpass_released_header PRIVATE underpass_headers)
add_test(NAME released.header COMMAND underpass_released_header)

add_executable(underpass_released_application application.cpp)
target_link_libraries(underpass_released_application PRIVATE Vulkan::Headers ${VULKAN_LOADER})

set(environment
  PYTHONDONTWRITEBYTECODE=1
  PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/launch
  UNDERPASS=$<TARGET_FILE:underpass>
  APPLICATION=$<TARGET_FILE:underpass_released_application>
  TILES=$<TARGET_FILE:underpass_test_tiles>
  BUILD=${PROJECT_BINARY_DIR}
  LAVAPIPE=${LAVAPIPE_MANIFEST}
  SWIFTSHADER=${SWIFTSHADER_MANIFEST})
foreach(name command dump json settings)
  add_test(NAME released.${name}
    COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py)
  set_tests_properties(released.${name} PROPERTIES TIMEOUT 120 ENVIRONMENT "${environment}")
endforeach()
