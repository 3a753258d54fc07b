/** The extensions that spv2gen is meant to accept and does not yet. A name leaves this list when it gets a file. */
export const plannedExtensions: readonly string[] = [
  "SPV_AMD_shader_ballot",
  "SPV_EXT_shader_tile_image",
  "SPV_INTEL_bindless_images",
  "SPV_INTEL_device_side_avc_motion_estimation",
  "SPV_INTEL_hw_thread_queries",
  "SPV_INTEL_masked_gather_scatter",
  "SPV_INTEL_media_block_io",
  "SPV_INTEL_split_barrier",
  "SPV_INTEL_subgroups",
  "SPV_KHR_shader_clock",
  "SPV_KHR_subgroup_rotate",
  "SPV_KHR_uniform_group_instructions",
];
