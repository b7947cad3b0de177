"""Finds the SPIR-V inside other files, and maps positions between the two.

A *host* is a file in any format that can hold modules, such as Amber or C++. A *region* is the part of its text that
holds one module, or one fragment of a module. Each file in `formats` defines one host format.
"""

from .checking import HostReport, check_text
from .registry import HostFormat, find_format, list_default_suffixes

__all__ = ["HostFormat", "HostReport", "check_text", "find_format", "list_default_suffixes"]
