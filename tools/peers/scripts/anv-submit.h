// The part of anv-compile that uses a pipeline once, so that ANV shows the hardware state which goes with its code.

// Descriptors are numbered from 0 in the order of their sets, bindings and elements, and each is printed. Sizes say which is
// which: buffer N has BUFFER_BYTES + 64 * N bytes, image N is N + 1 pixels wide, and sampler N has the largest level N.
// Each dword of a buffer, and of the push constants, holds TAG | descriptor << 16 | its offset.
enum { BUFFER_BYTES = 0x8000, MOST_DESCRIPTORS = 14, PUSH_DESCRIPTOR = 255, TAG = 0x7a000000 };

static VkDeviceMemory allocate(VkMemoryRequirements needs, bool mapped) {
  VkPhysicalDevice physical;
  VkPhysicalDeviceMemoryProperties memory;
  TRY(EnumeratePhysicalDevices, instance, &(uint32_t){1}, &physical);
  VK(GetPhysicalDeviceMemoryProperties)(physical, &memory);
  uint32_t type = 0;
  while (!(needs.memoryTypeBits >> type & 1) || (mapped && !(memory.memoryTypes[type].propertyFlags & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT)))
    type++;
  VkDeviceMemory result;
  TRY(AllocateMemory, device, &(VkMemoryAllocateInfo){S(MEMORY_ALLOCATE_INFO), NULL, needs.size, type}, NULL, &result);
  return result;
}

static void tag(uint32_t *words, uint32_t descriptor, uint32_t bytes) {
  for (uint32_t at = 0; at < bytes; at += 4) words[at / 4] = TAG | descriptor << 16 | at;
}

static VkBuffer make_buffer(uint32_t descriptor) {
  VkBufferCreateInfo info = {S(BUFFER_CREATE_INFO), .size = BUFFER_BYTES + 64 * descriptor,
    .usage = VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT |
      VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT};
  VkBuffer buffer;
  VkMemoryRequirements needs;
  void *words;
  TRY(CreateBuffer, device, &info, NULL, &buffer);
  VK(GetBufferMemoryRequirements)(device, buffer, &needs);
  VkDeviceMemory memory = allocate(needs, true);
  TRY(BindBufferMemory, device, buffer, memory, 0);
  TRY(MapMemory, device, memory, 0, VK_WHOLE_SIZE, 0, &words);
  tag(words, descriptor, info.size);
  return buffer;
}

static VkImageView make_image(uint32_t width, VkImageUsageFlags usage) {
  VkImageCreateInfo info = {S(IMAGE_CREATE_INFO), .imageType = VK_IMAGE_TYPE_2D, .format = VK_FORMAT_R8G8B8A8_UNORM,
    .extent = {width, 1, 1}, .mipLevels = 1, .arrayLayers = 1, .samples = 1, .tiling = VK_IMAGE_TILING_LINEAR, .usage = usage};
  VkImage image;
  VkImageView view;
  VkMemoryRequirements needs;
  TRY(CreateImage, device, &info, NULL, &image);
  VK(GetImageMemoryRequirements)(device, image, &needs);
  TRY(BindImageMemory, device, image, allocate(needs, false), 0);
  VkImageViewCreateInfo whole = {S(IMAGE_VIEW_CREATE_INFO), .image = image, .viewType = VK_IMAGE_VIEW_TYPE_2D,
    .format = info.format, .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
  TRY(CreateImageView, device, &whole, NULL, &view);
  return view;
}

static void write_descriptor(VkDescriptorSet set, const VkDescriptorSetLayoutBinding *slot, uint32_t element, uint32_t number) {
  VkDescriptorBufferInfo buffer = {.range = VK_WHOLE_SIZE};
  VkDescriptorImageInfo image = {.imageLayout = VK_IMAGE_LAYOUT_GENERAL};
  VkBufferView texels = VK_NULL_HANDLE;
  VkDescriptorType type = slot->descriptorType;
  if (number >= MOST_DESCRIPTORS) errx(1, "--submit takes at most %d descriptors", MOST_DESCRIPTORS);
  if (type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER || type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER) buffer.buffer = make_buffer(number);
  else if (type == VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER || type == VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER)
    TRY(CreateBufferView, device, &(VkBufferViewCreateInfo){S(BUFFER_VIEW_CREATE_INFO), .buffer = make_buffer(number),
                                                            .format = VK_FORMAT_R8_UINT, .range = VK_WHOLE_SIZE}, NULL, &texels);
  else {
    image.imageView = make_image(number + 1, VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT);
    TRY(CreateSampler, device, &(VkSamplerCreateInfo){S(SAMPLER_CREATE_INFO), .maxLod = number}, NULL, &image.sampler);
  }
  VkWriteDescriptorSet write = {S(WRITE_DESCRIPTOR_SET), NULL, set, slot->binding, element, 1, type, &image, &buffer, &texels};
  VK(UpdateDescriptorSets)(device, 1, &write, 0, NULL);
}

static void bind_descriptors(VkCommandBuffer commands, VkPipelineBindPoint point) {
  VkDescriptorPoolSize sizes[VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT + 1];
  uint32_t kinds = sizeof sizes / sizeof *sizes;
  for (uint32_t type = 0; type < kinds; type++) sizes[type] = (VkDescriptorPoolSize){type, MOST_DESCRIPTORS};
  VkDescriptorPool pool;
  TRY(CreateDescriptorPool, device, &(VkDescriptorPoolCreateInfo){S(DESCRIPTOR_POOL_CREATE_INFO), NULL, 0, SETS, kinds, sizes}, NULL, &pool);
  for (uint32_t i = 0, number = 0; i < set_count; i++) {
    VkDescriptorSet set;
    TRY(AllocateDescriptorSets, device, &(VkDescriptorSetAllocateInfo){S(DESCRIPTOR_SET_ALLOCATE_INFO), NULL, pool, 1, &sets[i]}, &set);
    for (VkDescriptorSetLayoutBinding *slot = bindings[i]; slot < bindings[i] + binding_count[i]; slot++)
      for (uint32_t element = 0; element < slot->descriptorCount; element++) {
        fprintf(stderr, "descriptor: set %u binding %u element %u type %u\n", i, slot->binding, element, slot->descriptorType);
        write_descriptor(set, slot, element, number++);
      }
    VK(CmdBindDescriptorSets)(commands, point, layout, i, 1, &set, 0, NULL);
  }
  uint32_t constants[64];
  tag(constants, PUSH_DESCRIPTOR, sizeof constants);
  if (push_mask) VK(CmdPushConstants)(commands, layout, push_mask, 0, sizeof constants, constants);
}

// Location N is four dwords, 16 * N bytes into the vertex. Target N is 100 + N pixels wide.
static void draw(VkCommandBuffer commands) {
  VkVertexInputAttributeDescription2EXT attributes[LOCATIONS];
  for (uint32_t i = 0; i < locations; i++)
    attributes[i] = (VkVertexInputAttributeDescription2EXT){S(VERTEX_INPUT_ATTRIBUTE_DESCRIPTION_2_EXT), NULL, i, 0, VK_FORMAT_R32G32B32A32_UINT, 16 * i};
  VkVertexInputBindingDescription2EXT stream = {S(VERTEX_INPUT_BINDING_DESCRIPTION_2_EXT), .stride = 16 * LOCATIONS, .divisor = 1};
  VK(CmdSetVertexInputEXT)(commands, 1, &stream, locations, attributes);
  VK(CmdBindVertexBuffers)(commands, 0, 1, &(VkBuffer){make_buffer(MOST_DESCRIPTORS)}, &(VkDeviceSize){0});
  VK(CmdSetViewport)(commands, 0, 1, &(VkViewport){0, 0, 1, 1, 0, 1});
  VK(CmdSetScissor)(commands, 0, 1, &(VkRect2D){.extent = {1, 1}});
  VkRenderingAttachmentInfo targets[8];
  for (uint32_t i = 0; i < colors; i++)
    targets[i] = (VkRenderingAttachmentInfo){S(RENDERING_ATTACHMENT_INFO), NULL, make_image(100 + i, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT), VK_IMAGE_LAYOUT_GENERAL};
  VK(CmdBeginRendering)(commands, &(VkRenderingInfo){S(RENDERING_INFO), .renderArea.extent = {1, 1}, .layerCount = 1,
                                                     .colorAttachmentCount = colors, .pColorAttachments = targets});
  VK(CmdDraw)(commands, 96, 1, 0, 0);
  VK(CmdEndRendering)(commands);
}

static void submit(VkPipeline pipeline) {
  bool computes = stage_mask == VK_SHADER_STAGE_COMPUTE_BIT;
  uint32_t ends = VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT;
  if (!computes && (stage_mask & ends) != ends) errx(1, "--submit needs a whole pipeline");
  VkPipelineBindPoint point = computes ? VK_PIPELINE_BIND_POINT_COMPUTE : VK_PIPELINE_BIND_POINT_GRAPHICS;
  VkCommandPool pool;
  VkCommandBuffer commands;
  VkQueue queue;
  TRY(CreateCommandPool, device, &(VkCommandPoolCreateInfo){S(COMMAND_POOL_CREATE_INFO)}, NULL, &pool);
  TRY(AllocateCommandBuffers, device, &(VkCommandBufferAllocateInfo){S(COMMAND_BUFFER_ALLOCATE_INFO), NULL, pool, 0, 1}, &commands);
  TRY(BeginCommandBuffer, commands, &(VkCommandBufferBeginInfo){S(COMMAND_BUFFER_BEGIN_INFO)});
  VK(CmdBindPipeline)(commands, point, pipeline);
  bind_descriptors(commands, point);
  if (computes) VK(CmdDispatch)(commands, 1, 1, 1);
  else draw(commands);
  TRY(EndCommandBuffer, commands);
  VK(GetDeviceQueue)(device, 0, 0, &queue);
  TRY(QueueSubmit, queue, 1, &(VkSubmitInfo){S(SUBMIT_INFO), .commandBufferCount = 1, .pCommandBuffers = &commands}, NULL);
  FILE *dump = open_file(path(out, "memory.bin", ""), "wb");
  fake_xe_dump(dump);
  fclose(dump);
}
