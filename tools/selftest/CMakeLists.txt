target_sources(underpass PRIVATE
  canvas.cpp draw_cases.cpp page.cpp recipe.cpp resource_cases.cpp selftest.cpp shapes.cpp
  stage_cases.cpp)
target_link_libraries(underpass PRIVATE underpass_offscreen)
