target_sources(underpass_passes PRIVATE
  adopt.cpp
  check_replacements.cpp
  mismatches.cpp
  signature.cpp)
