find_program(SPIRV_AS spirv-as REQUIRED)
add_test(NAME tools.opt
  COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/opt_test.py
    $<TARGET_FILE:underpass> ${SPIRV_AS})
add_test(NAME tools.info
  COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/info_test.py
    $<TARGET_FILE:underpass> ${SPIRV_AS})
