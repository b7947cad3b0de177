"""A job's buffers, textures, samplers and push constants, as Vulkan descriptor sets."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

import vulkan as vk

from tests.support.gpu.jobs import BufferResource, Job, SamplerResource, SamplerState, TextureResource
from tests.support.gpu.workers.vulkan_device import GENERAL, CommandRecorder, Handle, MappedBuffer, VulkanImage, device

ALL_STAGES = vk.VK_SHADER_STAGE_ALL
STAGES_BY_TYPE = {vk.VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT: vk.VK_SHADER_STAGE_FRAGMENT_BIT}
BUFFER_TYPES = {
    "uniform": vk.VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
    "storage": vk.VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
    "uniform-texel": vk.VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER,
    "storage-texel": vk.VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER,
}
PACKED_FORMATS = {
    "rgb10a2unorm": vk.VK_FORMAT_A2B10G10R10_UNORM_PACK32,
    "rgb10a2uint": vk.VK_FORMAT_A2B10G10R10_UINT_PACK32,
    "rg11b10ufloat": vk.VK_FORMAT_B10G11R11_UFLOAT_PACK32,
}
FILTERS = {
    "nearest": (vk.VK_FILTER_NEAREST, vk.VK_SAMPLER_MIPMAP_MODE_NEAREST),
    "linear": (vk.VK_FILTER_LINEAR, vk.VK_SAMPLER_MIPMAP_MODE_LINEAR),
}
ADDRESS_MODES = {
    "repeat": vk.VK_SAMPLER_ADDRESS_MODE_REPEAT,
    "clamp-to-edge": vk.VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
    "mirror-repeat": vk.VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT,
}
COMPARISONS = {None: vk.VK_COMPARE_OP_NEVER, "less": vk.VK_COMPARE_OP_LESS, "greater": vk.VK_COMPARE_OP_GREATER}


@dataclass
class VulkanDescriptor:
    resource: BufferResource | TextureResource | SamplerResource
    type: int
    buffer: Any = None
    image: Any = None
    texel_view: Any = None


def bind_resources(
    recorder: CommandRecorder, job: Job, bind_point: int
) -> tuple[Handle, list[MappedBuffer], list[VulkanImage]]:
    """Bind the resources of `job`, and return the pipeline layout, the buffers and the images."""
    images = [_upload_texture(recorder, texture) for texture in job.textures]
    buffers = [recorder.create_buffer(buffer.data) for buffer in job.buffers]
    descriptors = [
        *(_create_buffer_descriptor(recorder, *pair) for pair in zip(job.buffers, buffers, strict=True)),
        *(_create_texture_descriptor(recorder, *pair) for pair in zip(job.textures, images, strict=True)),
        *(_create_sampler_descriptor(recorder, sampler) for sampler in job.samplers),
    ]
    groups = range(max((descriptor.resource.group + 1 for descriptor in descriptors), default=0))
    sets = [
        _create_descriptor_set(
            recorder, [descriptor for descriptor in descriptors if descriptor.resource.group == group]
        )
        for group in groups
    ]

    push_constants = job.push_constants
    layout = recorder.create_object(
        "PipelineLayout",
        pSetLayouts=[set_layout for set_layout, _ in sets] or None,
        pPushConstantRanges=[vk.VkPushConstantRange(ALL_STAGES, 0, len(push_constants))] if push_constants else None,
    )
    for group, (_, descriptor_set) in enumerate(sets):
        vk.vkCmdBindDescriptorSets(recorder.commands, bind_point, layout, group, 1, [descriptor_set], 0, None)
    if push_constants:
        vk.vkCmdPushConstants(
            recorder.commands, layout, ALL_STAGES, 0, len(push_constants), vk.ffi.from_buffer(push_constants)
        )
    recorder.record_barrier()
    return layout, buffers, images


def _create_descriptor_set(recorder: CommandRecorder, descriptors: list[VulkanDescriptor]) -> tuple[Handle, Handle]:
    counts = Counter((descriptor.resource.binding, descriptor.type) for descriptor in descriptors)
    bindings = [
        vk.VkDescriptorSetLayoutBinding(binding, type, count, STAGES_BY_TYPE.get(type, ALL_STAGES))
        for (binding, type), count in counts.items()
    ]
    layout = recorder.create_object("DescriptorSetLayout", pBindings=bindings or None)
    sizes = [vk.VkDescriptorPoolSize(descriptor.type, 1) for descriptor in descriptors]
    pool = recorder.create_object("DescriptorPool", maxSets=1, pPoolSizes=sizes or None)
    allocation = vk.VkDescriptorSetAllocateInfo(descriptorPool=pool, pSetLayouts=[layout])
    (descriptor_set,) = vk.vkAllocateDescriptorSets(device, allocation)
    for descriptor in descriptors:
        write = vk.VkWriteDescriptorSet(
            dstSet=descriptor_set,
            dstBinding=descriptor.resource.binding,
            dstArrayElement=descriptor.resource.element,
            descriptorCount=1,
            descriptorType=descriptor.type,
            pBufferInfo=descriptor.buffer,
            pImageInfo=descriptor.image,
            pTexelBufferView=descriptor.texel_view,
        )
        vk.vkUpdateDescriptorSets(device, 1, [write], 0, None)
    return layout, descriptor_set


def _get_texel_format(name: str) -> int:
    if name in PACKED_FORMATS:
        return PACKED_FORMATS[name]
    channels, width, kind = re.split(r"(\d+)", name.upper().replace("FLOAT", "SFLOAT"))
    return getattr(vk, f"VK_FORMAT_{width.join(channels)}{width}_{kind}")


def _create_buffer_descriptor(
    recorder: CommandRecorder, buffer: BufferResource, mapped: MappedBuffer
) -> VulkanDescriptor:
    if buffer.texel_format:
        view_format = _get_texel_format(buffer.texel_format)
        view = recorder.create_object("BufferView", buffer=mapped.handle, format=view_format, range=len(buffer.data))
        return VulkanDescriptor(buffer, BUFFER_TYPES[buffer.kind], texel_view=[view])
    buffer_info = vk.VkDescriptorBufferInfo(mapped.handle, 0, len(buffer.data))
    return VulkanDescriptor(buffer, BUFFER_TYPES[buffer.kind], buffer=[buffer_info])


def _upload_texture(recorder: CommandRecorder, texture: TextureResource) -> VulkanImage:
    usage = vk.VK_IMAGE_USAGE_STORAGE_BIT if texture.storage else vk.VK_IMAGE_USAGE_SAMPLED_BIT
    usage |= vk.VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT if texture.is_subpass_input else 0
    image = recorder.create_image(texture.format, texture.size, usage, texture.view, len(texture.levels))
    for level, data in enumerate(texture.levels):
        staging = recorder.create_buffer(data).handle
        vk.vkCmdCopyBufferToImage(recorder.commands, staging, image.handle, GENERAL, 1, [image.get_copy_region(level)])
    return image


def _create_texture_descriptor(
    recorder: CommandRecorder, texture: TextureResource, image: VulkanImage
) -> VulkanDescriptor:
    if texture.storage:
        kind, sampler = vk.VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, None
    elif texture.is_subpass_input:
        kind, sampler = vk.VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT, None
    elif texture.combined:
        kind, sampler = vk.VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, _create_sampler(recorder, texture.combined)
    else:
        kind, sampler = vk.VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, None
    return VulkanDescriptor(texture, kind, image=[vk.VkDescriptorImageInfo(sampler, image.view, GENERAL)])


def _create_sampler_descriptor(recorder: CommandRecorder, sampler: SamplerResource) -> VulkanDescriptor:
    image_info = vk.VkDescriptorImageInfo(_create_sampler(recorder, sampler.state))
    return VulkanDescriptor(sampler, vk.VK_DESCRIPTOR_TYPE_SAMPLER, image=[image_info])


def _create_sampler(recorder: CommandRecorder, state: SamplerState) -> Handle:
    texel_filter, mipmap_mode = FILTERS[state.filter]
    address = ADDRESS_MODES[state.address]
    return recorder.create_object(
        "Sampler",
        magFilter=texel_filter,
        minFilter=FILTERS[state.min_filter or state.filter][0],
        mipmapMode=mipmap_mode,
        addressModeU=address,
        addressModeV=address,
        addressModeW=address,
        compareEnable=state.compare is not None,
        compareOp=COMPARISONS[state.compare],
        maxLod=32,  # WebGPU's default.
    )
