find_program(CHROMIUM NAMES chromium chromium-browser REQUIRED)

set(environment
  VK_DRIVER_FILES=${LAVAPIPE_MANIFEST}
  VK_LAYER_PATH=${UNDERPASS_MANIFEST_DIR}
  UNDERPASS=$<TARGET_FILE:underpass>
  CUTAWAY=$<TARGET_FILE:underpass_cutaway>
  CHROMIUM=${CHROMIUM}
  GLSLANG=${GLSLANG}
  VKCUBE=${VKCUBE}
  XVFB=${XVFB}
  PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/apps
  PYTHONDONTWRITEBYTECODE=1)

# One process, so that the dump is made once.
add_test(NAME inspect.commands
  COMMAND ${Python3_EXECUTABLE} -m unittest show_test diff_test edit_test report_test)
add_test(NAME inspect.recolour COMMAND ${Python3_EXECUTABLE} -m unittest recolour_test)
set_tests_properties(inspect.commands inspect.recolour PROPERTIES
  TIMEOUT 300 WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} ENVIRONMENT "${environment}")
