// Makes a compute pipeline on the first Vulkan device, and prints the driver's figures for it.
// With RADV_FORCE_FAMILY set, RADV gives a device that has no hardware behind it, which wgpu cannot open.
//
// Usage: radv BINDINGS < FILE.spv      A letter for each binding: (u)niform, (s)torage or (t)exture.

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan.h>

#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name
#define TRY(call) require((call) >= VK_SUCCESS, #call)

enum { MAX_BINDINGS = 16, MAX_FIGURES = 64 };

static void require(int holds, const char *what) {
    if (!holds) {
        printf("failed: %s\n", what);
        exit(2);
    }
}

// With the features that wgpu turns on and that change the compiled code.
static VkDevice open_device(void) {
    VkApplicationInfo application = {TYPE(APPLICATION_INFO), .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo instance_info = {TYPE(INSTANCE_CREATE_INFO), .pApplicationInfo = &application};
    VkInstance instance;
    TRY(vkCreateInstance(&instance_info, NULL, &instance));
    VkPhysicalDevice adapter;
    uint32_t adapters = 1;
    TRY(vkEnumeratePhysicalDevices(instance, &adapters, &adapter));
    require(adapters == 1, "finding an adapter");
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(adapter, &properties);
    printf("Device: %s\n", properties.deviceName);

    VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR figures = {
        TYPE(PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR), .pipelineExecutableInfo = VK_TRUE};
    VkPhysicalDeviceRobustness2FeaturesEXT robustness = {TYPE(PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT), &figures,
                                                         .robustBufferAccess2 = VK_TRUE, .robustImageAccess2 = VK_TRUE};
    VkPhysicalDeviceVulkan12Features bytes = {TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES), &robustness,
                                              .shaderInt8 = VK_TRUE};
    VkPhysicalDeviceVulkan13Features dot_products = {TYPE(PHYSICAL_DEVICE_VULKAN_1_3_FEATURES), &bytes,
                                                     .shaderIntegerDotProduct = VK_TRUE};
    const char *extensions[] = {VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME,
                                VK_EXT_ROBUSTNESS_2_EXTENSION_NAME};
    VkDeviceQueueCreateInfo queue = {TYPE(DEVICE_QUEUE_CREATE_INFO), .queueCount = 1, .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo device_info = {TYPE(DEVICE_CREATE_INFO),
                                      &dot_products,
                                      .queueCreateInfoCount = 1,
                                      .pQueueCreateInfos = &queue,
                                      .enabledExtensionCount = 2,
                                      .ppEnabledExtensionNames = extensions,
                                      .pEnabledFeatures = &(VkPhysicalDeviceFeatures){.robustBufferAccess = VK_TRUE}};
    VkDevice device;
    TRY(vkCreateDevice(adapter, &device_info, NULL, &device));
    return device;
}

static VkPipelineLayout make_layout(VkDevice device, const char *letters) {
    VkDescriptorSetLayoutBinding bindings[MAX_BINDINGS];
    uint32_t count = strlen(letters);
    require(count <= MAX_BINDINGS, "fitting the bindings");
    for (uint32_t i = 0; i < count; i++) {
        VkDescriptorType type = letters[i] == 'u'   ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER
                                : letters[i] == 't' ? VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE
                                                    : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
        bindings[i] = (VkDescriptorSetLayoutBinding){i, type, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    }
    VkDescriptorSetLayoutCreateInfo set_info = {TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO), .bindingCount = count,
                                                .pBindings = bindings};
    VkDescriptorSetLayout set;
    TRY(vkCreateDescriptorSetLayout(device, &set_info, NULL, &set));
    VkPipelineLayoutCreateInfo layout_info = {TYPE(PIPELINE_LAYOUT_CREATE_INFO), .setLayoutCount = 1,
                                              .pSetLayouts = &set};
    VkPipelineLayout layout;
    TRY(vkCreatePipelineLayout(device, &layout_info, NULL, &layout));
    return layout;
}

static VkPipeline compile_input(VkDevice device, VkPipelineLayout layout) {
    static uint32_t words[1 << 20];
    VkShaderModuleCreateInfo module_info = {TYPE(SHADER_MODULE_CREATE_INFO),
                                            .codeSize = fread(words, 1, sizeof words, stdin), .pCode = words};
    require(feof(stdin), "reading the whole module");
    VkComputePipelineCreateInfo pipeline_info = {
        TYPE(COMPUTE_PIPELINE_CREATE_INFO), .flags = VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR,
        .stage = {TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO), .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = "main"},
        .layout = layout};
    TRY(vkCreateShaderModule(device, &module_info, NULL, &pipeline_info.stage.module));
    VkPipeline pipeline;
    TRY(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &pipeline_info, NULL, &pipeline));
    return pipeline;
}

static void print_figures(VkDevice device, VkPipeline pipeline) {
    PFN_vkGetPipelineExecutableStatisticsKHR get_figures =
        (PFN_vkGetPipelineExecutableStatisticsKHR)vkGetDeviceProcAddr(device, "vkGetPipelineExecutableStatisticsKHR");
    VkPipelineExecutableInfoKHR executable = {TYPE(PIPELINE_EXECUTABLE_INFO_KHR), .pipeline = pipeline};
    VkPipelineExecutableStatisticKHR figures[MAX_FIGURES];
    uint32_t count = MAX_FIGURES;
    for (uint32_t i = 0; i < count; i++) {
        figures[i] = (VkPipelineExecutableStatisticKHR){TYPE(PIPELINE_EXECUTABLE_STATISTIC_KHR)};
    }
    TRY(get_figures(device, &executable, &count, figures));
    for (uint32_t i = 0; i < count; i++) {
        printf("%s: %" PRIu64 "\n", figures[i].name, figures[i].value.u64);
    }
}

int main(int count, char **arguments) {
    require(count == 2, "finding the bindings in the arguments");
    VkDevice device = open_device();
    print_figures(device, compile_input(device, make_layout(device, arguments[1])));
}
