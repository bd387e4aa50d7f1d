find_program(SPIRV_AS spirv-as REQUIRED)
find_program(GLSLANG glslangValidator REQUIRED)

function(add_command_test name compiler)
  add_test(NAME tools.${name}
    COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py
      $<TARGET_FILE:underpass> ${compiler})
endfunction()

add_command_test(info ${SPIRV_AS})
add_command_test(lower ${GLSLANG})
add_command_test(opt ${SPIRV_AS})
add_command_test(paths ${SPIRV_AS})
add_command_test(memory ${SPIRV_AS})

add_test(NAME tools.includes
  COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/includes_test.py)
