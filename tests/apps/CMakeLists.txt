# Real applications under the layer. Drivers and tools come from CMAKE_PREFIX_PATH first.

# tests/support has found lavapipe; Zink must come from the same Mesa.
cmake_path(SET mesa_prefix NORMALIZE ${LAVAPIPE_MANIFEST}/../../../..)
# The system's: the last frame of the current SDK's vkcube differs from run to run, even natively.
find_program(VKCUBE vkcube NO_CMAKE_PATH REQUIRED)
find_program(XVFB Xvfb REQUIRED)

set(piglit ${Python3_EXECUTABLE} ${PROJECT_SOURCE_DIR}/scripts/piglit)
set(piglit_options --build ${PROJECT_BINARY_DIR} --mesa-prefix ${mesa_prefix})
add_test(NAME apps.piglit_clip COMMAND ${piglit} compare --suite clip ${piglit_options})
add_test(NAME apps.piglit_vertex_id COMMAND ${piglit} compare --suite vertex-id ${piglit_options})
foreach(suite geometry tessellation)
  add_test(NAME apps.piglit_${suite} COMMAND ${piglit} compare --suite ${suite}
    --list ${CMAKE_CURRENT_SOURCE_DIR}/piglit_${suite}.txt --validate ${piglit_options})
endforeach()
add_test(NAME apps.zink_round_trip
  COMMAND ${piglit} corpus ${CMAKE_CURRENT_BINARY_DIR}/corpus --suite clip ${piglit_options})
# These keep every core busy.
set_tests_properties(apps.piglit_clip apps.piglit_vertex_id apps.piglit_geometry
  apps.piglit_tessellation apps.zink_round_trip PROPERTIES RUN_SERIAL ON TIMEOUT 1800)

# The demos fail by themselves if the layer rewrote nothing.
add_test(NAME apps.cutaway COMMAND underpass_cutaway --max-percent 0.02)
add_test(NAME apps.fur COMMAND underpass_fur --max-percent 0.1)
add_test(NAME apps.terrain COMMAND underpass_terrain --max-percent 0.02)
add_test(NAME apps.gallery COMMAND underpass_gallery --max-percent 0.02)
# SwiftShader has no native picture of these, and covers edges' samples a little unlike lavapipe.
foreach(demo fur terrain)
  add_test(NAME apps.${demo}_swiftshader
    COMMAND underpass_${demo} --driver ${SWIFTSHADER_MANIFEST} --max-percent 1)
endforeach()

add_test(NAME apps.vkcube
  COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/vkcube_test.py
    ${VKCUBE} ${XVFB} ${UNDERPASS_MANIFEST_DIR} ${PROJECT_BINARY_DIR}/test_driver)

add_test(NAME apps.sweep
  COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/sweep_test.py
    $<TARGET_FILE:underpass_sweep> ${UNDERPASS_MANIFEST_DIR} ${PROJECT_BINARY_DIR}/test_driver)

set_tests_properties(
  apps.cutaway apps.fur apps.terrain apps.gallery apps.fur_swiftshader
  apps.terrain_swiftshader apps.vkcube apps.sweep
  PROPERTIES TIMEOUT 300 ENVIRONMENT
  "VK_DRIVER_FILES=${LAVAPIPE_MANIFEST};VK_LAYER_PATH=${UNDERPASS_MANIFEST_DIR}")
