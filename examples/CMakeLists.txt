# Their time goes into the driver, and full optimization would only slow the build.
add_compile_options($<$<NOT:$<CONFIG:Debug>>:-O1>)

add_library(underpass_example_common STATIC
  common/instance.cpp common/mesh.cpp common/mesh_pipeline.cpp common/target.cpp)
target_link_libraries(underpass_example_common PUBLIC underpass_offscreen)

add_library(underpass_example_scenes STATIC
  common/comparison.cpp cutaway/planet.cpp fur/creature.cpp gallery/knots.cpp gallery/views.cpp
  terrain/island.cpp)
target_link_libraries(underpass_example_scenes
  PUBLIC underpass_example_common underpass_headers CLI11::CLI11)
underpass_embed_shaders(underpass_example_scenes
  cutaway/planet.vert cutaway/planet.frag
  fur/creature.vert fur/fur.frag fur/fur.geom fur/skin.frag
  gallery/knots.vert gallery/knots_cut.vert gallery/views.vert gallery/views.frag
  sweep/knot.vert sweep/knot.frag
  terrain/island.vert terrain/island.tesc terrain/island.tese terrain/island.frag
  INCLUDES ${CMAKE_CURRENT_SOURCE_DIR}/sweep/project.glsl)

foreach(name cutaway fur gallery sweep terrain)
  add_executable(underpass_${name} ${name}/main.cpp)
  set_target_properties(underpass_${name} PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(underpass_${name} PRIVATE underpass_example_scenes)
endforeach()
