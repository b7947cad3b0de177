"""The worker that runs SPIR-V on Vulkan."""

import struct
from typing import Any

import vulkan as vk

from tests.support.gpu import wire
from tests.support.gpu.jobs import Dispatch, Draw, Job
from tests.support.gpu.workers.vulkan_bindings import bind_resources
from tests.support.gpu.workers.vulkan_device import FORMATS, GENERAL, CommandRecorder, MappedBuffer, VulkanImage, device

COMPUTE, GRAPHICS = vk.VK_PIPELINE_BIND_POINT_COMPUTE, vk.VK_PIPELINE_BIND_POINT_GRAPHICS
ATTRIBUTE_BYTES = 16
STORAGE_TEXEL_BYTES = 4
INPUT_RATES = {"vertex": vk.VK_VERTEX_INPUT_RATE_VERTEX, "instance": vk.VK_VERTEX_INPUT_RATE_INSTANCE}


def run_dispatch(binary: bytes, job: Dispatch) -> list[bytes]:
    with CommandRecorder() as recorder:
        layout, buffers, images = bind_resources(recorder, job, COMPUTE)
        stage = _create_stage(recorder, vk.VK_SHADER_STAGE_COMPUTE_BIT, binary, job.entry_point, job)
        create_info = vk.VkComputePipelineCreateInfo(stage=stage, layout=layout)
        (pipeline,) = vk.vkCreateComputePipelines(device, None, 1, [create_info], None)
        recorder.callback(vk.vkDestroyPipeline, device, pipeline, None)
        vk.vkCmdBindPipeline(recorder.commands, COMPUTE, pipeline)
        vk.vkCmdDispatch(recorder.commands, *job.workgroups)
        recorder.record_barrier()
        pairs = zip(job.textures, images, strict=True)
        buffers += [
            _copy_to_buffer(recorder, image, STORAGE_TEXEL_BYTES) for texture, image in pairs if texture.storage
        ]
        recorder.submit_and_wait()
        return [bytes(buffer.contents) for buffer in buffers]


def run_draw(vertex: bytes, fragment: bytes, job: Draw) -> list[bytes]:
    with CommandRecorder() as recorder:
        commands = recorder.commands
        layout, _, images = bind_resources(recorder, job, GRAPHICS)
        stages = [
            _create_stage(recorder, vk.VK_SHADER_STAGE_VERTEX_BIT, vertex, job.vertex_entry_point, job),
            _create_stage(recorder, vk.VK_SHADER_STAGE_FRAGMENT_BIT, fragment, job.fragment_entry_point, job),
        ]
        size = (job.size, job.size, 1)
        colors = [
            recorder.create_image("rgba32float", size, vk.VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT)
            for _ in range(job.color_target_count)
        ]
        depth = recorder.create_image("depth32float", size, vk.VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT)
        inputs = [image for texture, image in zip(job.textures, images, strict=True) if texture.is_subpass_input]
        area = vk.VkRect2D(vk.VkOffset2D(0, 0), vk.VkExtent2D(job.size, job.size))
        render_pass = _begin_render_pass(recorder, area, colors, depth, inputs)

        state = _build_fixed_function_state(job, area)
        create_info = vk.VkGraphicsPipelineCreateInfo(pStages=stages, layout=layout, renderPass=render_pass, **state)
        (pipeline,) = vk.vkCreateGraphicsPipelines(device, None, 1, [create_info], None)
        recorder.callback(vk.vkDestroyPipeline, device, pipeline, None)
        vk.vkCmdBindPipeline(commands, GRAPHICS, pipeline)
        for binding, vertices in enumerate(job.vertex_buffers):
            vk.vkCmdBindVertexBuffers(commands, binding, 1, [recorder.create_buffer(vertices.data).handle], [0])
        vk.vkCmdDraw(commands, job.vertex_count, job.instance_count, 0, 0)
        vk.vkCmdEndRenderPass(commands)

        recorder.record_barrier()
        copies = [*(_copy_to_buffer(recorder, color, 16) for color in colors), _copy_to_buffer(recorder, depth, 4)]
        recorder.submit_and_wait()
        return [bytes(copy.contents) for copy in copies]


def _create_stage(recorder: CommandRecorder, stage: int, binary: bytes, entry_point: str, job: Job) -> Any:
    module = recorder.create_object("ShaderModule", codeSize=len(binary), pCode=binary)
    constants = vars(job.constants)
    values = b"".join(
        struct.pack("f", value) if isinstance(value, float) else struct.pack("I", value % 2**32)
        for value in constants.values()
    )
    entries = [vk.VkSpecializationMapEntry(int(spec_id), 4 * index, 4) for index, spec_id in enumerate(constants)]
    specialization = vk.VkSpecializationInfo(
        pMapEntries=entries or None, dataSize=len(values), pData=vk.ffi.from_buffer(values)
    )
    return vk.VkPipelineShaderStageCreateInfo(
        stage=stage, module=module, pName=entry_point, pSpecializationInfo=specialization
    )


def _build_fixed_function_state(job: Draw, area: Any) -> dict[str, Any]:
    flipped_viewport = vk.VkViewport(x=0, y=job.size, width=job.size, height=-job.size, minDepth=0, maxDepth=1)
    blending = vk.VkPipelineColorBlendAttachmentState(
        blendEnable=job.dual_source,
        srcColorBlendFactor=vk.VK_BLEND_FACTOR_SRC1_COLOR if job.dual_source else vk.VK_BLEND_FACTOR_ONE,
        srcAlphaBlendFactor=vk.VK_BLEND_FACTOR_ONE,
        colorWriteMask=0b1111,
    )
    return {
        "pVertexInputState": _build_vertex_input_state(job),
        "pInputAssemblyState": vk.VkPipelineInputAssemblyStateCreateInfo(
            topology=vk.VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST
        ),
        "pViewportState": vk.VkPipelineViewportStateCreateInfo(pViewports=[flipped_viewport], pScissors=[area]),
        "pRasterizationState": vk.VkPipelineRasterizationStateCreateInfo(
            frontFace=vk.VK_FRONT_FACE_COUNTER_CLOCKWISE, lineWidth=1
        ),
        "pMultisampleState": vk.VkPipelineMultisampleStateCreateInfo(rasterizationSamples=vk.VK_SAMPLE_COUNT_1_BIT),
        "pDepthStencilState": vk.VkPipelineDepthStencilStateCreateInfo(
            depthTestEnable=True, depthWriteEnable=True, depthCompareOp=vk.VK_COMPARE_OP_LESS
        ),
        "pColorBlendState": vk.VkPipelineColorBlendStateCreateInfo(pAttachments=[blending] * job.color_target_count),
    }


def _build_vertex_input_state(job: Draw) -> Any:
    bindings, attributes = [], []
    for binding, vertices in enumerate(job.vertex_buffers):
        formats = vars(vertices.formats)
        bindings.append(
            vk.VkVertexInputBindingDescription(binding, len(formats) * ATTRIBUTE_BYTES, INPUT_RATES[vertices.step])
        )
        attributes += [
            vk.VkVertexInputAttributeDescription(
                int(location), binding, FORMATS[formats[location]], i * ATTRIBUTE_BYTES
            )
            for i, location in enumerate(sorted(formats, key=int))
        ]
    return vk.VkPipelineVertexInputStateCreateInfo(
        pVertexBindingDescriptions=bindings or None, pVertexAttributeDescriptions=attributes or None
    )


def _begin_render_pass(
    recorder: CommandRecorder, area: Any, colors: list[VulkanImage], depth: VulkanImage, inputs: list[VulkanImage]
) -> Any:
    """Begin a render pass with one subpass, whose input attachments are numbered in the order of `inputs`."""
    images = [*colors, depth, *inputs]
    attachments = [
        vk.VkAttachmentDescription(
            format=FORMATS[image.format],
            samples=vk.VK_SAMPLE_COUNT_1_BIT,
            loadOp=vk.VK_ATTACHMENT_LOAD_OP_LOAD if image in inputs else vk.VK_ATTACHMENT_LOAD_OP_CLEAR,
            initialLayout=GENERAL,
            finalLayout=GENERAL,
        )
        for image in images
    ]
    references = [vk.VkAttachmentReference(index, GENERAL) for index in range(len(images))]
    subpass = vk.VkSubpassDescription(
        pColorAttachments=references[: len(colors)],
        pDepthStencilAttachment=references[len(colors)],
        pInputAttachments=references[len(colors) + 1 :] or None,
    )
    render_pass = recorder.create_object("RenderPass", pAttachments=attachments, pSubpasses=[subpass])
    framebuffer = recorder.create_object(
        "Framebuffer",
        renderPass=render_pass,
        pAttachments=[image.view for image in images],
        width=area.extent.width,
        height=area.extent.height,
        layers=1,
    )
    depth_clear_value = vk.VkClearValue(depthStencil=vk.VkClearDepthStencilValue(depth=1.0))
    clear_values = [*(vk.VkClearValue() for _ in colors), depth_clear_value]
    begin_info = vk.VkRenderPassBeginInfo(
        renderPass=render_pass, framebuffer=framebuffer, renderArea=area, pClearValues=clear_values
    )
    vk.vkCmdBeginRenderPass(recorder.commands, begin_info, vk.VK_SUBPASS_CONTENTS_INLINE)
    return render_pass


def _copy_to_buffer(recorder: CommandRecorder, image: VulkanImage, texel_bytes: int) -> MappedBuffer:
    width, height, layers = image.size
    copy = recorder.create_buffer(bytes(width * height * layers * texel_bytes))
    vk.vkCmdCopyImageToBuffer(recorder.commands, image.handle, GENERAL, copy.handle, 1, [image.get_copy_region(0)])
    return copy


wire.serve_requests(dispatch=run_dispatch, draw=run_draw)
