# Most of a current compiler's time goes into its standard library. This is off by default because
# it hides missing includes, and because clang-tidy cannot read GCC's precompiled headers.
option(UNDERPASS_PRECOMPILE_HEADERS "Precompile the standard headers for the large targets" OFF)

if(UNDERPASS_PRECOMPILE_HEADERS)
  set(headers algorithm array bit cmath deque filesystem fstream functional map memory mutex optional
    set shared_mutex span string unordered_map unordered_set variant vector)
  list(TRANSFORM headers REPLACE "(.+)" "$<$<COMPILE_LANGUAGE:CXX>:<\\1$<ANGLE-R>>")
  foreach(target underpass_ir underpass_passes underpass_layer underpass unit_tests render_tests
      stage_tests layer_tests)
    if(TARGET ${target})
      target_precompile_headers(${target} PRIVATE ${headers})
    endif()
  endforeach()
endif()
