"""The Vulkan device, and one job's objects on it. All memory is mapped, and all images stay in the general layout."""

from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import vulkan as vk

Handle = Any
GENERAL = vk.VK_IMAGE_LAYOUT_GENERAL

FORMATS = {
    "rgba8unorm": vk.VK_FORMAT_R8G8B8A8_UNORM,
    "rgba8uint": vk.VK_FORMAT_R8G8B8A8_UINT,
    "rgba8sint": vk.VK_FORMAT_R8G8B8A8_SINT,
    "r32uint": vk.VK_FORMAT_R32_UINT,
    "r32sint": vk.VK_FORMAT_R32_SINT,
    "r32float": vk.VK_FORMAT_R32_SFLOAT,
    "rgba32float": vk.VK_FORMAT_R32G32B32A32_SFLOAT,
    "depth16unorm": vk.VK_FORMAT_D16_UNORM,
    "depth32float": vk.VK_FORMAT_D32_SFLOAT,
    "float32x4": vk.VK_FORMAT_R32G32B32A32_SFLOAT,
    "sint32x4": vk.VK_FORMAT_R32G32B32A32_SINT,
    "uint32x4": vk.VK_FORMAT_R32G32B32A32_UINT,
}
IMAGE_TYPES = {"1d": vk.VK_IMAGE_TYPE_1D, "3d": vk.VK_IMAGE_TYPE_3D}
VIEW_TYPES = {
    "1d": vk.VK_IMAGE_VIEW_TYPE_1D,
    "2d": vk.VK_IMAGE_VIEW_TYPE_2D,
    "2d-array": vk.VK_IMAGE_VIEW_TYPE_2D_ARRAY,
    "cube": vk.VK_IMAGE_VIEW_TYPE_CUBE,
    "cube-array": vk.VK_IMAGE_VIEW_TYPE_CUBE_ARRAY,
    "3d": vk.VK_IMAGE_VIEW_TYPE_3D,
}
ALL_BUFFER_USAGES = (
    vk.VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT
    | vk.VK_BUFFER_USAGE_STORAGE_BUFFER_BIT
    | vk.VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT
    | vk.VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT
    | vk.VK_BUFFER_USAGE_VERTEX_BUFFER_BIT
    | vk.VK_BUFFER_USAGE_TRANSFER_SRC_BIT
    | vk.VK_BUFFER_USAGE_TRANSFER_DST_BIT
)


def open_device() -> Handle:
    """Return the software device with all of its features enabled. It has one queue family and one memory type."""
    application = vk.VkApplicationInfo(apiVersion=vk.VK_MAKE_VERSION(1, 3, 0))
    instance = vk.vkCreateInstance(vk.VkInstanceCreateInfo(pApplicationInfo=application), None)
    physical_device = vk.vkEnumeratePhysicalDevices(instance)[0]
    features13 = vk.VkPhysicalDeviceVulkan13Features()
    features12 = vk.VkPhysicalDeviceVulkan12Features(pNext=features13)
    features11 = vk.VkPhysicalDeviceVulkan11Features(pNext=features12)
    features = vk.VkPhysicalDeviceFeatures2(pNext=features11)
    vk.vkGetPhysicalDeviceFeatures2(physical_device, vk.ffi.addressof(features))
    queues = [vk.VkDeviceQueueCreateInfo(queueFamilyIndex=0, pQueuePriorities=[1.0])]
    return vk.vkCreateDevice(physical_device, vk.VkDeviceCreateInfo(pNext=features, pQueueCreateInfos=queues), None)


device = open_device()


@dataclass
class MappedBuffer:
    handle: Handle
    contents: Any


@dataclass
class VulkanImage:
    handle: Handle
    view: Handle
    format: str
    aspect: int
    size: tuple[int, int, int]
    is_3d: bool

    def get_copy_region(self, level: int) -> Any:
        width, height, depth = (max(extent >> level, 1) for extent in self.size)
        layers = 1 if self.is_3d else self.size[2]
        return vk.VkBufferImageCopy(
            imageSubresource=vk.VkImageSubresourceLayers(self.aspect, level, 0, layers),
            imageExtent=vk.VkExtent3D(width, height, depth if self.is_3d else 1),
        )


class CommandRecorder(ExitStack):
    """A command buffer, and the objects that must live until its results are read."""

    def __init__(self) -> None:
        super().__init__()
        pool = self.create_object("CommandPool")
        (self.commands,) = vk.vkAllocateCommandBuffers(
            device, vk.VkCommandBufferAllocateInfo(commandPool=pool, commandBufferCount=1)
        )
        vk.vkBeginCommandBuffer(self.commands, vk.VkCommandBufferBeginInfo())

    def create_object(self, kind: str, **fields: Any) -> Handle:
        """Call vkCreate{kind} with the `fields` of Vk{kind}CreateInfo, and register vkDestroy{kind} for exit."""
        handle = getattr(vk, f"vkCreate{kind}")(device, getattr(vk, f"Vk{kind}CreateInfo")(**fields), None)
        self.callback(getattr(vk, f"vkDestroy{kind}"), device, handle, None)
        return handle

    def create_buffer(self, data: bytes) -> MappedBuffer:
        handle = self.create_object("Buffer", size=len(data), usage=ALL_BUFFER_USAGES)
        memory = self._allocate_memory(vk.vkGetBufferMemoryRequirements(device, handle).size)
        vk.vkBindBufferMemory(device, handle, memory, 0)
        contents = vk.vkMapMemory(device, memory, 0, len(data), 0)
        contents[:] = data
        return MappedBuffer(handle, contents)

    def create_image(
        self, format: str, size: tuple[int, int, int], usage: int, view: str = "2d", levels: int = 1
    ) -> VulkanImage:
        is_3d = view == "3d"
        width, height, depth_or_layers = size
        depth, layers = (depth_or_layers, 1) if is_3d else (1, depth_or_layers)
        handle = self.create_object(
            "Image",
            flags=vk.VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT if view.startswith("cube") else 0,
            imageType=IMAGE_TYPES.get(view, vk.VK_IMAGE_TYPE_2D),
            format=FORMATS[format],
            extent=vk.VkExtent3D(width, height, depth),
            mipLevels=levels,
            arrayLayers=layers,
            samples=vk.VK_SAMPLE_COUNT_1_BIT,
            usage=usage | vk.VK_IMAGE_USAGE_TRANSFER_SRC_BIT | vk.VK_IMAGE_USAGE_TRANSFER_DST_BIT,
        )
        vk.vkBindImageMemory(
            device, handle, self._allocate_memory(vk.vkGetImageMemoryRequirements(device, handle).size), 0
        )
        aspect = vk.VK_IMAGE_ASPECT_DEPTH_BIT if format.startswith("depth") else vk.VK_IMAGE_ASPECT_COLOR_BIT
        subresources = vk.VkImageSubresourceRange(aspect, 0, levels, 0, layers)
        self.record_barrier(vk.VkImageMemoryBarrier(newLayout=GENERAL, image=handle, subresourceRange=subresources))
        image_view = self.create_object(
            "ImageView", image=handle, viewType=VIEW_TYPES[view], format=FORMATS[format], subresourceRange=subresources
        )
        return VulkanImage(handle, image_view, format, aspect, size, is_3d)

    def record_barrier(self, *transitions: Any) -> None:
        """Order all earlier commands before all later ones, and apply the image layout `transitions`."""
        stages = vk.VK_PIPELINE_STAGE_ALL_COMMANDS_BIT
        access = vk.VK_ACCESS_MEMORY_READ_BIT | vk.VK_ACCESS_MEMORY_WRITE_BIT
        memory = [vk.VkMemoryBarrier(srcAccessMask=access, dstAccessMask=access)]
        vk.vkCmdPipelineBarrier(self.commands, stages, stages, 0, 1, memory, 0, None, len(transitions), transitions)

    def submit_and_wait(self) -> None:
        vk.vkEndCommandBuffer(self.commands)
        queue = vk.vkGetDeviceQueue(device, 0, 0)
        vk.vkQueueSubmit(queue, 1, [vk.VkSubmitInfo(pCommandBuffers=[self.commands])], None)
        vk.vkQueueWaitIdle(queue)

    def _allocate_memory(self, size: int) -> Handle:
        memory = vk.vkAllocateMemory(device, vk.VkMemoryAllocateInfo(allocationSize=size, memoryTypeIndex=0), None)
        self.callback(vk.vkFreeMemory, device, memory, None)
        return memory
