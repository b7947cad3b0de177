"""Rules on the storage classes that each environment and execution model supports."""

from collections.abc import Collection
from typing import NamedTuple

from ....grammar import Op
from ....grammar.names import ExecutionModel, StorageClass
from ....model import VARIABLE_OPS
from ....support.diagnostics import FixHint
from ....support.messages import format_list
from ...checks.pointers import get_storage_class
from ...checks.scopes import COMPUTE_STAGES, RAY_STAGES
from ...checks.storage_classes import BUFFER_STORAGE, STORAGE_CLASS
from ...execution_models import require_execution_model
from ...registry import rule
from ...views import InstructionView, RuleContext

_NOT_IN_VULKAN = frozenset(
    {StorageClass.CrossWorkgroup, StorageClass.Generic, StorageClass.AtomicCounter, StorageClass.CodeSectionINTEL}
    | {StorageClass.DeviceOnlyALTERA, StorageClass.HostOnlyALTERA}
)
_UNTYPED_POINTER_CAPABILITIES = {
    StorageClass.Workgroup: "WorkgroupMemoryExplicitLayoutKHR",
    StorageClass.UniformConstant: "DescriptorHeapEXT",
    StorageClass.Image: "DescriptorHeapEXT",
}
"""The capability that Vulkan requires for an untyped pointer, by storage class."""


class _StageRestriction(NamedTuple):
    stages: Collection[str]
    vuid: str | None = None
    only_in_vulkan: bool = False


_TRACING_STAGES = (ExecutionModel.RayGenerationKHR, ExecutionModel.ClosestHitKHR, ExecutionModel.MissKHR)
_STAGE_RESTRICTIONS = {
    StorageClass.RayPayloadKHR: _StageRestriction(_TRACING_STAGES, "RayPayloadKHR-04698"),
    StorageClass.IncomingRayPayloadKHR: _StageRestriction(
        (ExecutionModel.AnyHitKHR, ExecutionModel.ClosestHitKHR, ExecutionModel.MissKHR), "IncomingRayPayloadKHR-04699"
    ),
    StorageClass.HitAttributeKHR: _StageRestriction(
        (ExecutionModel.IntersectionKHR, ExecutionModel.AnyHitKHR, ExecutionModel.ClosestHitKHR),
        "HitAttributeKHR-04701",
    ),
    StorageClass.CallableDataKHR: _StageRestriction(
        (*_TRACING_STAGES, ExecutionModel.CallableKHR), "CallableDataKHR-04704"
    ),
    StorageClass.IncomingCallableDataKHR: _StageRestriction(
        (ExecutionModel.CallableKHR,), "IncomingCallableDataKHR-04705"
    ),
    StorageClass.ShaderRecordBufferKHR: _StageRestriction(RAY_STAGES, "ShaderRecordBufferKHR-07119"),
    StorageClass.HitObjectAttributeNV: _StageRestriction(_TRACING_STAGES),
    StorageClass.HitObjectAttributeEXT: _StageRestriction(_TRACING_STAGES),
    StorageClass.TaskPayloadWorkgroupEXT: _StageRestriction((ExecutionModel.TaskEXT, ExecutionModel.MeshEXT)),
    StorageClass.Workgroup: _StageRestriction(COMPUTE_STAGES, "None-04645", only_in_vulkan=True),
    StorageClass.TileImageEXT: _StageRestriction((ExecutionModel.Fragment,), "None-08720", only_in_vulkan=True),
    StorageClass.Output: _StageRestriction(
        {
            ExecutionModel.Vertex,
            ExecutionModel.TessellationControl,
            ExecutionModel.TessellationEvaluation,
            ExecutionModel.Geometry,
            ExecutionModel.Fragment,
        }
        | {ExecutionModel.TaskNV, ExecutionModel.MeshNV, ExecutionModel.TaskEXT, ExecutionModel.MeshEXT},
        "None-04644",
        only_in_vulkan=True,
    ),
}


@rule(Op.TypePointer, Op.TypeUntypedPointerKHR)
def check_vulkan_pointer_storage_class(pointer: InstructionView, context: RuleContext) -> None:
    if not context.env.is_vulkan:
        return
    storage = pointer.operands[0]
    is_supported = storage.value not in _NOT_IN_VULKAN
    storage.require_condition(is_supported, "be supported by Vulkan", STORAGE_CLASS, vuid="StandaloneSpirv-None-04643")
    if pointer.op == Op.TypePointer:
        return
    if required := _UNTYPED_POINTER_CAPABILITIES.get(storage.value):
        requirement = f"not be {storage} in Vulkan without the capability {required}"
        storage.require_condition(
            context.has_capability(required),
            requirement,
            STORAGE_CLASS,
            actual="that capability is not declared",
            fix_hint=FixHint("capability", required),
        )
    else:
        requirement = f"have an explicit layout in Vulkan ({format_list(BUFFER_STORAGE)})"
        vuid = "StandaloneSpirv-OpTypeUntypedPointerKHR-11417"
        storage.require_condition(storage.value in BUFFER_STORAGE, requirement, STORAGE_CLASS, vuid=vuid)


@rule(VARIABLE_OPS)
def check_storage_class_execution_models(variable: InstructionView, context: RuleContext) -> None:
    """A variable must be used only in the execution models that support its storage class."""
    storage = get_storage_class(variable)
    restriction = _STAGE_RESTRICTIONS.get(storage)
    if restriction is None or (restriction.only_in_vulkan and not context.env.is_vulkan):
        return
    if variable.result.execution_models.issubset(restriction.stages):
        return
    for use in variable.result.uses:
        with context.isolate_failure():
            description = f"The {storage} variable {variable.result}"
            require_execution_model(
                use.inst, restriction.stages, description, restriction.vuid and f"StandaloneSpirv-{restriction.vuid}"
            )
