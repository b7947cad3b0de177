"""The `storage-class` diagnostic code, and groups of storage classes."""

from ...grammar.names import StorageClass
from ...support.diagnostics import Code

STORAGE_CLASS = Code(
    "storage-class",
    "A storage class is not allowed for this variable, pointer or environment. The storage class determines where "
    "memory is allocated and which invocations can access it.",
)
BUFFER_STORAGE = (
    StorageClass.Uniform,
    StorageClass.StorageBuffer,
    StorageClass.PushConstant,
    StorageClass.PhysicalStorageBuffer,
)
"""The storage classes that always have an explicit layout in a shader."""
RAY_STORAGE = (
    StorageClass.RayPayloadKHR,
    StorageClass.IncomingRayPayloadKHR,
    StorageClass.HitAttributeKHR,
    StorageClass.CallableDataKHR,
    StorageClass.IncomingCallableDataKHR,
    StorageClass.HitObjectAttributeNV,
    StorageClass.HitObjectAttributeEXT,
)
"""The storage classes that pass data between ray tracing stages."""
