set(grammar ${SPIRV_GRAMMAR_DIR}/spirv.core.grammar.json)
set(grammar_tables ${PROJECT_BINARY_DIR}/generated/ir/grammar_tables.inc)
add_custom_command(OUTPUT ${grammar_tables}
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/generate_grammar.py
          ${grammar} ${grammar_tables}
  DEPENDS generate_grammar.py ${grammar}
  VERBATIM)

add_library(underpass_ir STATIC
  access.cpp
  annotations.cpp
  arena.cpp
  builder.cpp
  clone.cpp
  constants.cpp
  dominators.cpp
  effects.cpp
  entry_point.cpp
  error.cpp
  fold.cpp
  fold_scalar.cpp
  function.cpp
  geometry.cpp
  instruction.cpp
  interface.cpp
  link.cpp
  module.cpp
  print.cpp
  types.cpp
  verify.cpp
  grammar.cpp
  operand_decoder.cpp
  spirv/reader.cpp
  spirv/writer.cpp
  ${grammar_tables})
