add_executable(underpass_test_tiles tiles.cpp)
target_link_libraries(underpass_test_tiles PRIVATE underpass_example_common)
underpass_embed_shaders(underpass_test_tiles occluder.vert tile.vert tile.frag)

set(environment
  PYTHONDONTWRITEBYTECODE=1
  UNDERPASS=$<TARGET_FILE:underpass>
  TILES=$<TARGET_FILE:underpass_test_tiles>
  TERRAIN=$<TARGET_FILE:underpass_terrain>
  VALIDATION=${VALIDATION_FOLDER}
  BUILD=${PROJECT_BINARY_DIR}
  CMAKE=${CMAKE_COMMAND}
  LAVAPIPE=${LAVAPIPE_MANIFEST}
  SWIFTSHADER=${SWIFTSHADER_MANIFEST})
foreach(name bisect cases doctor dump run selftest)
  add_test(NAME launch.${name}
    COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py)
  set_tests_properties(launch.${name} PROPERTIES TIMEOUT 600 ENVIRONMENT "${environment}")
endforeach()
