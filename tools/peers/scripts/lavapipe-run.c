// Runs shaders on lavapipe, as a script says. Numbers are Vulkan's own; objects and samplers each count from 0.
//   buffer FILE
//   texels FILE FORMAT
//   image FILE FORMAT VIEW_TYPE WIDTH HEIGHT DEPTH LAYERS LEVELS SAMPLES TEXEL_BYTES
//   sampler MAG MIN MIP U V W BIAS MIN_LEVEL MAX_LEVEL COMPARE_OR_-1 BORDER UNNORMALIZED
//   bind BINDING ELEMENT DESCRIPTOR_TYPE OBJECT SAMPLER       in set 0, in order, before any shader
//   dispatch FILE                                             one work-group
//   draw VERTEX_FILE FRAGMENT_FILE SIZE                       three vertices, with no colour attachment
// Each object's file is rewritten at the end. A multisampled image is neither loaded nor saved.
#define VK_NO_PROTOTYPES
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan.h>

PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance, const char *);
VkResult vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *);
#define VK(name) ((PFN_vk##name)vk_icdGetInstanceProcAddr(instance, "vk" #name))
#define CHECK(call) ((call) == VK_SUCCESS ? (void)0 : errx(1, "line %d failed", __LINE__))
#define INFO(type, tag, ...) (&(Vk##type){.sType = VK_STRUCTURE_TYPE_##tag, __VA_ARGS__})
#define SCAN(count, ...) (fscanf(script, __VA_ARGS__) == (count) ? (void)0 : errx(1, "the script has a bad line"))

enum { mostObjects = 1024, mostLevels = 16, mostAttachments = 8 };

typedef struct {
  char file[256];
  size_t size;
  void *bytes;
  VkBuffer buffer;
  VkBufferView texels;
  VkImage image;
  VkImageView view;
  VkFormat format;
  uint32_t levels, samples;
  VkBufferImageCopy copies[mostLevels];
} Object;

static FILE *script;
static VkInstance instance;
static VkDevice device;
static VkCommandBuffer commands;
static VkPipelineLayout layout;
static VkDescriptorSet set;
static Object objects[mostObjects], *attachments[mostAttachments];
static VkSampler samplers[mostObjects];
static VkDescriptorSetLayoutBinding bindings[mostObjects];
static VkWriteDescriptorSet writes[mostObjects];
static VkDescriptorImageInfo imageInfos[mostObjects];
static VkDescriptorBufferInfo bufferInfos[mostObjects];
static uint32_t objectCount, samplerCount, bindingCount, writeCount, attachmentCount;

static void *readFile(const char *path, size_t *size) {
  FILE *file = fopen(path, "rb");
  if (!file || fseek(file, 0, SEEK_END)) err(1, "%s", path);
  void *bytes = malloc(*size = ftell(file));
  rewind(file);
  if (fread(bytes, 1, *size, file) != *size) err(1, "%s", path);
  fclose(file);
  return bytes;
}

static void start(void) {
  vk_icdNegotiateLoaderICDInterfaceVersion(&(uint32_t){7});
  VkApplicationInfo *application = INFO(ApplicationInfo, APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3);
  CHECK(VK(CreateInstance)(INFO(InstanceCreateInfo, INSTANCE_CREATE_INFO, .pApplicationInfo = application), 0, &instance));
  VkPhysicalDevice physical;
  VK(EnumeratePhysicalDevices)(instance, &(uint32_t){1}, &physical);
  VkPhysicalDeviceVulkan12Features *later = INFO(PhysicalDeviceVulkan12Features, PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
  VkPhysicalDeviceFeatures2 *features = INFO(PhysicalDeviceFeatures2, PHYSICAL_DEVICE_FEATURES_2, .pNext = later);
  VK(GetPhysicalDeviceFeatures2)(physical, features);
  VkDeviceQueueCreateInfo *queue =
    INFO(DeviceQueueCreateInfo, DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &(float){1});
  CHECK(VK(CreateDevice)(physical,
    INFO(DeviceCreateInfo, DEVICE_CREATE_INFO, .pNext = features, .queueCreateInfoCount = 1, .pQueueCreateInfos = queue),
    0, &device));
  VkCommandPool pool;
  CHECK(VK(CreateCommandPool)(device, INFO(CommandPoolCreateInfo, COMMAND_POOL_CREATE_INFO), 0, &pool));
  CHECK(VK(AllocateCommandBuffers)(device,
    INFO(CommandBufferAllocateInfo, COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool, .commandBufferCount = 1), &commands));
  CHECK(VK(BeginCommandBuffer)(commands, INFO(CommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO)));
}

// Lavapipe has one type of memory, and its images have only one layout.
static VkDeviceMemory allocate(VkMemoryRequirements needs) {
  VkDeviceMemory memory;
  CHECK(VK(AllocateMemory)(device, INFO(MemoryAllocateInfo, MEMORY_ALLOCATE_INFO, .allocationSize = needs.size), 0, &memory));
  return memory;
}

static void barrier(void) {
  const VkAccessFlags any = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
  const VkPipelineStageFlags all = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
  VK(CmdPipelineBarrier)(commands, all, all, 0, 1,
    INFO(MemoryBarrier, MEMORY_BARRIER, .srcAccessMask = any, .dstAccessMask = any), 0, 0, 0, 0);
}

static Object *addBuffer(void) {
  if (objectCount == mostObjects) errx(1, "too many objects");
  Object *object = &objects[objectCount++];
  SCAN(1, "%255s", object->file);
  void *bytes = readFile(object->file, &object->size);
  const VkBufferUsageFlags usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
    VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT;
  CHECK(VK(CreateBuffer)(device, INFO(BufferCreateInfo, BUFFER_CREATE_INFO, .size = object->size, .usage = usage), 0,
    &object->buffer));
  VkMemoryRequirements needs;
  VK(GetBufferMemoryRequirements)(device, object->buffer, &needs);
  VkDeviceMemory memory = allocate(needs);
  CHECK(VK(BindBufferMemory)(device, object->buffer, memory, 0));
  CHECK(VK(MapMemory)(device, memory, 0, VK_WHOLE_SIZE, 0, &object->bytes));
  memcpy(object->bytes, bytes, object->size);
  return object;
}

static void addTexels(void) {
  Object *object = addBuffer();
  SCAN(1, "%u", &object->format);
  CHECK(VK(CreateBufferView)(device, INFO(BufferViewCreateInfo, BUFFER_VIEW_CREATE_INFO, .buffer = object->buffer,
    .format = object->format, .range = VK_WHOLE_SIZE), 0, &object->texels));
}

static void addImage(void) {
  Object *object = addBuffer();
  VkImageViewType type;
  VkExtent3D size;
  uint32_t layers, texelBytes;
  SCAN(9, "%u %u %u %u %u %u %u %u %u", &object->format, &type, &size.width, &size.height, &size.depth, &layers,
    &object->levels, &object->samples, &texelBytes);
  if (object->levels > mostLevels) errx(1, "too many levels");
  const int isDepth = object->format >= VK_FORMAT_D16_UNORM && object->format <= VK_FORMAT_D32_SFLOAT;
  const int isCube = type == VK_IMAGE_VIEW_TYPE_CUBE || type == VK_IMAGE_VIEW_TYPE_CUBE_ARRAY;
  const int isLine = type == VK_IMAGE_VIEW_TYPE_1D || type == VK_IMAGE_VIEW_TYPE_1D_ARRAY;
  const VkImageAspectFlags aspect = isDepth ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
  CHECK(VK(CreateImage)(device, INFO(ImageCreateInfo, IMAGE_CREATE_INFO,
    .flags = isCube ? VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT : 0,
    .imageType = isLine ? VK_IMAGE_TYPE_1D : type == VK_IMAGE_VIEW_TYPE_3D ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D,
    .format = object->format, .extent = size, .mipLevels = object->levels, .arrayLayers = layers, .samples = object->samples,
    .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT | VK_IMAGE_USAGE_SAMPLED_BIT |
      VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT | (isDepth ? 0 : VK_IMAGE_USAGE_STORAGE_BIT)), 0, &object->image));
  VkMemoryRequirements needs;
  VK(GetImageMemoryRequirements)(device, object->image, &needs);
  CHECK(VK(BindImageMemory)(device, object->image, allocate(needs), 0));
  CHECK(VK(CreateImageView)(device, INFO(ImageViewCreateInfo, IMAGE_VIEW_CREATE_INFO, .image = object->image,
    .viewType = type, .format = object->format, .subresourceRange = {aspect, 0, object->levels, 0, layers}), 0, &object->view));
  for (uint32_t level = 0, offset = 0; level < object->levels; level++) {
    VkExtent3D own = {size.width >> level ?: 1, size.height >> level ?: 1, size.depth >> level ?: 1};
    object->copies[level] =
      (VkBufferImageCopy){.bufferOffset = offset, .imageSubresource = {aspect, level, 0, layers}, .imageExtent = own};
    offset += own.width * own.height * own.depth * layers * texelBytes;
  }
  if (object->samples == 1)
    VK(CmdCopyBufferToImage)(commands, object->buffer, object->image, VK_IMAGE_LAYOUT_GENERAL, object->levels, object->copies);
}

static void addSampler(void) {
  VkSamplerCreateInfo *info = INFO(SamplerCreateInfo, SAMPLER_CREATE_INFO);
  int compare;
  SCAN(12, "%u %u %u %u %u %u %f %f %f %d %u %u", &info->magFilter, &info->minFilter, &info->mipmapMode, &info->addressModeU,
    &info->addressModeV, &info->addressModeW, &info->mipLodBias, &info->minLod, &info->maxLod, &compare, &info->borderColor,
    &info->unnormalizedCoordinates);
  info->compareEnable = compare >= 0;
  info->compareOp = compare >= 0 ? compare : 0;
  if (samplerCount == mostObjects) errx(1, "too many samplers");
  CHECK(VK(CreateSampler)(device, info, 0, &samplers[samplerCount++]));
}

static void addDescriptor(void) {
  uint32_t binding, element, number, sampler;
  VkDescriptorType type;
  SCAN(5, "%u %u %u %u %u", &binding, &element, &type, &number, &sampler);
  if (writeCount == mostObjects || number >= mostObjects || sampler >= mostObjects || attachmentCount == mostAttachments)
    errx(1, "too many descriptors");
  Object *object = &objects[number];
  if (bindingCount == 0 || bindings[bindingCount - 1].binding != binding) bindingCount++;
  bindings[bindingCount - 1] = (VkDescriptorSetLayoutBinding){binding, type, element + 1, VK_SHADER_STAGE_ALL};
  if (type == VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT) attachments[attachmentCount++] = object;
  imageInfos[writeCount] = (VkDescriptorImageInfo){samplers[sampler], object->view, VK_IMAGE_LAYOUT_GENERAL};
  bufferInfos[writeCount] = (VkDescriptorBufferInfo){object->buffer, 0, VK_WHOLE_SIZE};
  writes[writeCount] = *INFO(WriteDescriptorSet, WRITE_DESCRIPTOR_SET, .dstBinding = binding, .dstArrayElement = element,
    .descriptorCount = 1, .descriptorType = type, .pImageInfo = &imageInfos[writeCount],
    .pBufferInfo = &bufferInfos[writeCount], .pTexelBufferView = &object->texels);
  writeCount++;
}

static void bindSet(VkPipelineBindPoint point) {
  if (!layout) {
    VkDescriptorSetLayout setLayout;
    CHECK(VK(CreateDescriptorSetLayout)(device, INFO(DescriptorSetLayoutCreateInfo, DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
      .bindingCount = bindingCount, .pBindings = bindings), 0, &setLayout));
    CHECK(VK(CreatePipelineLayout)(device,
      INFO(PipelineLayoutCreateInfo, PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1, .pSetLayouts = &setLayout), 0, &layout));
    VkDescriptorPoolSize sizes[mostObjects];
    for (uint32_t at = 0; at < bindingCount; at++)
      sizes[at] = (VkDescriptorPoolSize){bindings[at].descriptorType, bindings[at].descriptorCount};
    VkDescriptorPool pool;
    CHECK(VK(CreateDescriptorPool)(device, INFO(DescriptorPoolCreateInfo, DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1,
      .poolSizeCount = bindingCount, .pPoolSizes = sizes), 0, &pool));
    CHECK(VK(AllocateDescriptorSets)(device, INFO(DescriptorSetAllocateInfo, DESCRIPTOR_SET_ALLOCATE_INFO,
      .descriptorPool = pool, .descriptorSetCount = 1, .pSetLayouts = &setLayout), &set));
    for (uint32_t at = 0; at < writeCount; at++) writes[at].dstSet = set;
    VK(UpdateDescriptorSets)(device, writeCount, writes, 0, 0);
  }
  barrier();
  VK(CmdBindDescriptorSets)(commands, point, layout, 0, 1, &set, 0, 0);
}

static VkPipelineShaderStageCreateInfo readStage(VkShaderStageFlagBits stage) {
  char file[256];
  SCAN(1, "%255s", file);
  VkShaderModuleCreateInfo *info = INFO(ShaderModuleCreateInfo, SHADER_MODULE_CREATE_INFO);
  info->pCode = readFile(file, &info->codeSize);
  VkShaderModule module;
  CHECK(VK(CreateShaderModule)(device, info, 0, &module));
  return *INFO(PipelineShaderStageCreateInfo, PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = stage, .module = module, .pName = "main");
}

static void dispatch(void) {
  bindSet(VK_PIPELINE_BIND_POINT_COMPUTE);
  VkPipeline pipeline;
  CHECK(VK(CreateComputePipelines)(device, 0, 1, INFO(ComputePipelineCreateInfo, COMPUTE_PIPELINE_CREATE_INFO,
    .stage = readStage(VK_SHADER_STAGE_COMPUTE_BIT), .layout = layout), 0, &pipeline));
  VK(CmdBindPipeline)(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
  VK(CmdDispatch)(commands, 1, 1, 1);
}

static void draw(void) {
  bindSet(VK_PIPELINE_BIND_POINT_GRAPHICS);
  VkPipelineShaderStageCreateInfo stages[2];
  stages[0] = readStage(VK_SHADER_STAGE_VERTEX_BIT);
  stages[1] = readStage(VK_SHADER_STAGE_FRAGMENT_BIT);
  uint32_t size;
  SCAN(1, "%u", &size);
  const VkRect2D area = {.extent = {size, size}};

  VkAttachmentDescription descriptions[mostAttachments];
  VkAttachmentReference inputs[mostAttachments];
  VkImageView views[mostAttachments];
  for (uint32_t at = 0; at < attachmentCount; at++) {
    descriptions[at] = (VkAttachmentDescription){.format = attachments[at]->format, .samples = attachments[at]->samples,
      .initialLayout = VK_IMAGE_LAYOUT_GENERAL, .finalLayout = VK_IMAGE_LAYOUT_GENERAL};
    inputs[at] = (VkAttachmentReference){at, VK_IMAGE_LAYOUT_GENERAL};
    views[at] = attachments[at]->view;
  }
  VkRenderPass pass;
  CHECK(VK(CreateRenderPass)(device, INFO(RenderPassCreateInfo, RENDER_PASS_CREATE_INFO, .attachmentCount = attachmentCount,
    .pAttachments = descriptions, .subpassCount = 1,
    .pSubpasses = &(VkSubpassDescription){.inputAttachmentCount = attachmentCount, .pInputAttachments = inputs}), 0, &pass));
  VkFramebuffer framebuffer;
  CHECK(VK(CreateFramebuffer)(device, INFO(FramebufferCreateInfo, FRAMEBUFFER_CREATE_INFO, .renderPass = pass,
    .attachmentCount = attachmentCount, .pAttachments = views, .width = size, .height = size, .layers = 1), 0, &framebuffer));

  VkPipeline pipeline;
  CHECK(VK(CreateGraphicsPipelines)(device, 0, 1, INFO(GraphicsPipelineCreateInfo, GRAPHICS_PIPELINE_CREATE_INFO,
    .stageCount = 2, .pStages = stages, .layout = layout, .renderPass = pass,
    .pVertexInputState = INFO(PipelineVertexInputStateCreateInfo, PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO),
    .pInputAssemblyState = INFO(PipelineInputAssemblyStateCreateInfo, PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
      .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST),
    .pViewportState = INFO(PipelineViewportStateCreateInfo, PIPELINE_VIEWPORT_STATE_CREATE_INFO, .viewportCount = 1,
      .pViewports = &(VkViewport){0, 0, size, size, 0, 1}, .scissorCount = 1, .pScissors = &area),
    .pRasterizationState = INFO(PipelineRasterizationStateCreateInfo, PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1),
    .pMultisampleState = INFO(PipelineMultisampleStateCreateInfo, PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
      .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT)), 0, &pipeline));
  VK(CmdBeginRenderPass)(commands, INFO(RenderPassBeginInfo, RENDER_PASS_BEGIN_INFO, .renderPass = pass,
    .framebuffer = framebuffer, .renderArea = area), VK_SUBPASS_CONTENTS_INLINE);
  VK(CmdBindPipeline)(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
  VK(CmdDraw)(commands, 3, 1, 0, 0);
  VK(CmdEndRenderPass)(commands);
}

static void finish(void) {
  barrier();
  for (Object *object = objects; object < objects + objectCount; object++)
    if (object->samples == 1)
      VK(CmdCopyImageToBuffer)(commands, object->image, VK_IMAGE_LAYOUT_GENERAL, object->buffer, object->levels, object->copies);
  CHECK(VK(EndCommandBuffer)(commands));
  VkQueue queue;
  VK(GetDeviceQueue)(device, 0, 0, &queue);
  CHECK(VK(QueueSubmit)(queue, 1, INFO(SubmitInfo, SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands), 0));
  CHECK(VK(QueueWaitIdle)(queue));
  for (Object *object = objects; object < objects + objectCount; object++) {
    FILE *file = fopen(object->file, "wb");
    if (!file || fwrite(object->bytes, 1, object->size, file) != object->size || fclose(file)) err(1, "%s", object->file);
  }
}

int main(int argc, char **argv) {
  if (argc != 2) errx(2, "usage: lavapipe-run SCRIPT");
  if (!(script = fopen(argv[1], "r"))) err(1, "%s", argv[1]);
  start();
  for (char word[16]; fscanf(script, "%15s", word) == 1;) {
    if (!strcmp(word, "buffer")) addBuffer();
    else if (!strcmp(word, "texels")) addTexels();
    else if (!strcmp(word, "image")) addImage();
    else if (!strcmp(word, "sampler")) addSampler();
    else if (!strcmp(word, "bind")) addDescriptor();
    else if (!strcmp(word, "dispatch")) dispatch();
    else if (!strcmp(word, "draw")) draw();
    else errx(1, "the script has the unknown word %s", word);
  }
  finish();
}
