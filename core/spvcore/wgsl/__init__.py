"""The SPIR-V to WGSL translator. Its WGSL does what the SPIR-V does, or it rejects the module with a reason.

docs/wgsl.md describes the translation, and docs/architecture.md the layers of this package.
"""

from .translation import Translation
from .translator import Translator

__all__ = ["Translation", "Translator"]
