set(generated ${PROJECT_BINARY_DIR}/generated/layer/stages)
add_custom_command(OUTPUT ${generated}/commands.h ${generated}/commands.inc ${generated}/formats.inc
  COMMAND Python3::Interpreter -B -m layer.stages.record.generate_commands
          ${VULKAN_REGISTRY} ${generated}
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  DEPENDS record/generate_commands.py ../vulkan/generate_tables.py ${VULKAN_REGISTRY}
  VERBATIM)

# A custom command serves only the targets of its own folder.
add_custom_target(underpass_stage_sources DEPENDS ${generated}/commands.h)
underpass_embed_shaders(underpass_stage_sources
  kernels/plan_runs.comp
  kernels/plan_restarts.comp
  kernels/assemble.comp
  kernels/count_patches.comp
  kernels/plan_patches.comp
  kernels/tessellate.comp
  kernels/plan_emits.comp
  kernels/close_up.comp
  kernels/count_clipped.comp
  kernels/plan_clipped.comp
  kernels/clip.comp
  kernels/tally.comp
  kernels/capture.comp
  kernels/copy_queries.comp
  INCLUDES ${PROJECT_SOURCE_DIR}/passes/prepass/contract.h)
add_dependencies(underpass_layer underpass_stage_sources)

target_sources(underpass_layer PRIVATE
  fixed_kernels.cpp
  heaps.cpp
  offer.cpp
  pipelines.cpp
  stages.cpp
  vertex_formats.cpp
  descriptors/lasting_set.cpp
  descriptors/set_layout.cpp
  follow/buffers.cpp
  follow/command_buffers.cpp
  follow/descriptor_sets.cpp
  follow/layouts.cpp
  follow/queries.cpp
  follow/queues.cpp
  follow/render_passes.cpp
  pass/capture_readers.cpp
  pass/compute_section.cpp
  pass/dependencies.cpp
  pass/held_pass.cpp
  pass/jobs.cpp
  pass/prepass.cpp
  pass/replay.cpp
  pass/spare_queries.cpp
  record/command.cpp
  record/command_buffer.cpp
  record/older_forms.cpp
  record/shadow.cpp
  record/state_log.cpp
  record/suspended_pass.cpp)
