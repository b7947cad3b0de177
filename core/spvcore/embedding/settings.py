"""Reads the settings comments that govern a region from outside it."""

from typing import NamedTuple

from ..config.options import Options
from ..model import Module
from ..model.settings import DirectiveDiagnostic


class InheritedSettings(NamedTuple):
    options: Options
    errors: list[DirectiveDiagnostic]


def read_settings(comments: str) -> InheritedSettings:
    """`comments` is assembly with no instruction. An `expect` in it only suppresses, as it may cover many modules."""
    module = Module(comments).run_pending_updates()
    options = module.settings.options.with_defaults(module.directives.suppressions.build_ignore_options())
    return InheritedSettings(options, module.directives.errors)
