add_library(underpass_passes STATIC
  distances/coverage.cpp
  distances/early_tests.cpp
  distances/guard_side_effects.cpp
  distances/pack_distances.cpp
  distances/plan.cpp
  distances/sign_analysis.cpp
  distances/test_distances.cpp
  distances/usage.cpp
  interface/detach.cpp
  interface/insert_code.cpp
  interface/locations.cpp
  interface/route_elements.cpp
  interface/split_accesses.cpp
  optimize/dead_code.cpp
  optimize/fold_constants.cpp
  optimize/promote_variables.cpp
  optimize/simplify.cpp
  optimize/specialize.cpp
  inspect_module.cpp
  lower_pipeline.cpp)
target_link_libraries(underpass_passes PUBLIC underpass_ir)
