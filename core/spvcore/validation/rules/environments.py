"""The SPIR-V versions, capabilities, extensions, and addressing and memory models that each environment accepts."""

from collections.abc import Sequence

from ...config.environments import ENVIRONMENTS, Environment
from ...grammar import Op, Requirement, Version, get_core_set
from ...support.diagnostics import Code, FixHint
from ...support.messages import format_list
from ..checks.requirements import MISSING_EXTENSION, WRONG_VERSION, require_capability, require_version
from ..checks.section_order import LAYOUT_ORDER
from ..codes import OPERAND_VALUE
from ..registry import module_rule, rule
from ..specification import report_violation
from ..views import InstructionView, OperandView, RuleContext

UNSUPPORTED_CAPABILITY = Code(
    "unsupported-capability",
    "The target environment does not support a declared capability, or supports it only with an extension. A driver "
    "may reject a module that declares a capability outside its API's list.",
)
HANDLE_WIDTH = Code(
    "handle-width",
    "A module with BindlessTextureNV has no OpSamplerImageAddressingModeNV, has several, or gives a width other "
    "than 32 or 64. That instruction defines the size of image and sampler handles.",
)

_CORE_CAPABILITIES = {
    ("vulkan", (1, 0)): """
        Matrix Shader Geometry Tessellation Float16 Float64 Int8 Int16 Int64 Int64Atomics TessellationPointSize
        GeometryPointSize ImageGatherExtended StorageImageMultisample UniformBufferArrayDynamicIndexing
        SampledImageArrayDynamicIndexing StorageBufferArrayDynamicIndexing StorageImageArrayDynamicIndexing
        ClipDistance CullDistance ImageCubeArray SampleRateShading InputAttachment SparseResidency MinLod Sampled1D
        Image1D SampledCubeArray SampledBuffer ImageBuffer ImageMSArray StorageImageExtendedFormats ImageQuery
        DerivativeControl InterpolationFunction TransformFeedback GeometryStreams StorageImageReadWithoutFormat
        StorageImageWriteWithoutFormat MultiViewport""",
    ("vulkan", (1, 1)): """
        GroupNonUniform GroupNonUniformVote GroupNonUniformArithmetic GroupNonUniformBallot GroupNonUniformShuffle
        GroupNonUniformShuffleRelative GroupNonUniformClustered GroupNonUniformQuad DrawParameters
        StorageBuffer16BitAccess UniformAndStorageBuffer16BitAccess StoragePushConstant16 StorageInputOutput16
        DeviceGroup MultiView VariablePointersStorageBuffer VariablePointers""",
    ("vulkan", (1, 2)): """
        ShaderLayer ShaderViewportIndex StorageBuffer8BitAccess UniformAndStorageBuffer8BitAccess StoragePushConstant8
        DenormPreserve DenormFlushToZero SignedZeroInfNanPreserve RoundingModeRTE RoundingModeRTZ ShaderNonUniform
        RuntimeDescriptorArray InputAttachmentArrayDynamicIndexing UniformTexelBufferArrayDynamicIndexing
        StorageTexelBufferArrayDynamicIndexing UniformBufferArrayNonUniformIndexing SampledImageArrayNonUniformIndexing
        StorageBufferArrayNonUniformIndexing StorageImageArrayNonUniformIndexing InputAttachmentArrayNonUniformIndexing
        UniformTexelBufferArrayNonUniformIndexing StorageTexelBufferArrayNonUniformIndexing VulkanMemoryModel
        VulkanMemoryModelDeviceScope PhysicalStorageBufferAddresses""",
    ("vulkan", (1, 3)): """
        DemoteToHelperInvocation DotProduct DotProductInputAll DotProductInput4x8Bit DotProductInput4x8BitPacked""",
    ("opencl", (1, 2)): "Addresses Linkage Kernel Vector16 Float16Buffer Float16 Float64 Int8 Int16 Int64 ImageBasic",
    ("opencl", (2, 0)): "Pipes Groups DeviceEnqueue GenericPointer",
    ("opencl", (2, 2)): "SubgroupDispatch PipeStorage",
}
"""The capabilities that each (API, version) adds. Any other capability requires an extension."""

_OPENCL_IMAGE_CAPABILITIES = ("LiteralSampler", "Sampled1D", "Image1D", "SampledBuffer", "ImageBuffer")
"""OpenCL supports these only if ImageBasic is declared before them."""

_UNRESTRICTED_ENVIRONMENT = "vulkan1.1spv1.4"
"""spirv-val accepts every capability in this environment."""

_MIN_VERSION_BY_EXTENSION = {
    "SPV_KHR_vulkan_memory_model": Version(1, 3),
    "SPV_QCOM_cooperative_matrix_conversion": Version(1, 3),
    "SPV_EXT_mesh_shader": Version(1, 4),
    "SPV_EXT_shader_invocation_reorder": Version(1, 4),
    "SPV_KHR_workgroup_memory_explicit_layout": Version(1, 4),
    "SPV_NV_cluster_acceleration_structure": Version(1, 4),
    "SPV_NV_linear_swept_spheres": Version(1, 4),
    "SPV_NV_shader_invocation_reorder": Version(1, 4),
    "SPV_QCOM_image_processing": Version(1, 4),
    "SPV_QCOM_image_processing2": Version(1, 4),
}

_ADDRESSING_MODELS = {"vulkan": ("Logical", "PhysicalStorageBuffer64"), "opencl": ("Physical32", "Physical64")}


@module_rule
def check_module_version(context: RuleContext) -> None:
    """The module's SPIR-V version must not exceed the highest that the environment accepts."""
    max_version = context.env.spirv_version
    if context.version > max_version:
        message = f"The module is SPIR-V {context.version}, but {context.env} accepts at most SPIR-V {max_version}"
        context.report(None, WRONG_VERSION, message, fix_hint=FixHint("version", str(max_version)))


def _is_core_capability(capability: str, env: Environment) -> bool:
    if env.is_embedded and capability == "Int64":
        return False
    return any(
        api == env.api and api_version <= env.api_version and capability in names.split()
        for (api, api_version), names in _CORE_CAPABILITIES.items()
    )


@rule(Op.Capability)
def check_capability_support(inst: InstructionView, context: RuleContext) -> None:
    """In Vulkan and OpenCL, a capability must be core in the API version or come from a declared extension."""
    capability = inst.operands[0]
    name = capability.value
    env = context.env
    if not (env.is_vulkan or env.is_opencl) or _is_core_capability(name, env):
        return
    extensions = get_core_set().get_kind("Capability").by_name[name].requirement.extensions
    if env.name == _UNRESTRICTED_ENVIRONMENT:
        # `check_grammar_requirements` covers a capability that has an extension.
        if not extensions:
            message = f"{env} does not support the capability {name}"
            report_violation(context, capability, message, "Vulkan, Capabilities")
    elif extensions and context.has_extension(*extensions):
        return
    elif env.is_opencl and name in _OPENCL_IMAGE_CAPABILITIES:
        require_capability(capability, context, f"In {env}, the capability {name}", "ImageBasic")
        _expect_declared_before(inst, "ImageBasic")
    else:
        _report_unsupported_capability(capability, extensions, context)


def _report_unsupported_capability(capability: OperandView, extensions: Sequence[str], context: RuleContext) -> None:
    """Report `capability`, naming the `extensions` and the first version of the same API that would provide it."""
    name = capability.value
    same_api = (env for env in ENVIRONMENTS.values() if env.api == context.env.api)
    flag = next((f"--target-env {env}" for env in same_api if _is_core_capability(name, env)), None)
    alternatives = [f"the extension {extension}" for extension in extensions]
    if flag:
        alternatives.append(flag)
    message = f"{context.env} does not support the capability {name}"
    if alternatives:
        message += f"; it requires {format_list(alternatives)}"
    if extensions:
        fix_hint = FixHint("extension", extensions[0])
        cause = MISSING_EXTENSION, extensions[0]
        context.report(capability, UNSUPPORTED_CAPABILITY, message, fix_hint=fix_hint, cause=cause)
    else:
        context.report(capability, UNSUPPORTED_CAPABILITY, message, fix_hint=FixHint("flag", flag) if flag else None)


def _expect_declared_before(inst: InstructionView, capability: str) -> None:
    """Fail if the OpCapability that declares `capability` follows `inst`."""
    declarations = inst.context.find_by_opcode(Op.Capability)
    first = next((other for other in declarations if other.operands[0].value == capability), None)
    if first and inst.is_before(first):
        message = f"This {inst.op} must follow the declaration of the capability {capability}, which enables it"
        inst.fail(LAYOUT_ORDER, message, related=[(first, f"{capability} is declared here")])


@rule(Op.ConditionalCapabilityINTEL)
def check_conditional_capability_order(inst: InstructionView, _: RuleContext) -> None:
    _expect_declared_before(inst, "SpecConditionalINTEL")


@rule(Op.Capability)
def check_cooperative_matrix_memory_model(inst: InstructionView, context: RuleContext) -> None:
    if inst.operands[0].value == "CooperativeMatrixKHR" and context.has_capability("Shader"):
        require_capability(inst.operands[0], context, "In a shader, CooperativeMatrixKHR", "VulkanMemoryModel")


@rule(Op.Extension)
def check_extension_version(inst: InstructionView, context: RuleContext) -> None:
    name = inst.operands[0]
    if version := _MIN_VERSION_BY_EXTENSION.get(name.value):
        require_version(name, context, name.value, Requirement((), (), version, None))


@rule(Op.MemoryModel)
def check_addressing_and_memory_models(inst: InstructionView, context: RuleContext) -> None:
    """The environment and the capability VulkanMemoryModel restrict the operands of OpMemoryModel."""
    addressing, memory = inst.operands
    if allowed := _ADDRESSING_MODELS.get(context.env.api):
        with context.isolate_failure():
            requirement = f"be {format_list(allowed)} in {context.env}"
            addressing.require_condition(
                addressing.value in allowed, requirement, OPERAND_VALUE, vuid="StandaloneSpirv-None-04635"
            )
    if context.env.is_opencl:
        memory.require_condition(memory.value == "OpenCL", f"be OpenCL in {context.env}", OPERAND_VALUE)
    elif context.has_capability("VulkanMemoryModel"):
        requirement = "be Vulkan with the capability VulkanMemoryModel"
        memory.require_condition(
            memory.value == "Vulkan", requirement, OPERAND_VALUE, fix_hint=FixHint("replace", "Vulkan")
        )


@rule(Op.Capability)
def check_handle_width_is_declared(inst: InstructionView, context: RuleContext) -> None:
    if inst.operands[0].value == "BindlessTextureNV" and not context.count_by_opcode(Op.SamplerImageAddressingModeNV):
        message = "The capability BindlessTextureNV requires an OpSamplerImageAddressingModeNV after OpMemoryModel"
        context.report(inst.operands[0], HANDLE_WIDTH, message)


@rule(Op.SamplerImageAddressingModeNV)
def check_sampler_image_addressing_mode(inst: InstructionView, context: RuleContext) -> None:
    """A module has at most one OpSamplerImageAddressingModeNV, and its Bit Width is 32 or 64."""
    first = context.find_by_opcode(inst.op)[0]
    width = inst.operands[0]
    if first.raw is not inst.raw:
        inst.fail(HANDLE_WIDTH, f"The module already has an {inst.op}", related=[(first, "first declared here")])
    width.require_condition(width.value in (32, 64), "be 32 or 64", HANDLE_WIDTH)
