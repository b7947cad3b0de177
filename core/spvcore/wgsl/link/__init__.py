"""Links the translated functions, and the declarations that they reference, into one program."""

from .program import link_program
from .rejections import reject_unsupported_stages
from .units import TranslatedUnits

__all__ = ["TranslatedUnits", "link_program", "reject_unsupported_stages"]
