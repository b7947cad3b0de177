"""What the host needs to create a device, layouts and pipelines, computed from the linked declarations."""

from .description import LineLookup, describe_interface
from .features import find_enable_extensions
from .program import LinkedEntryPoint, LinkedProgram, is_pipeline_declaration, iter_entry_variables
from .warnings import check_requirements

__all__ = [
    "LineLookup",
    "LinkedEntryPoint",
    "LinkedProgram",
    "check_requirements",
    "describe_interface",
    "find_enable_extensions",
    "is_pipeline_declaration",
    "iter_entry_variables",
]
