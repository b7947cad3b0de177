"""The `spvls` section of the client's configuration."""

from collections.abc import Mapping
from typing import NamedTuple

from spvcore import OptionError, Options


class EditorSettings(NamedTuple):
    options: Options = Options()
    disabled_hint_kinds: frozenset[str] = frozenset()


def parse_settings(section: object) -> EditorSettings:
    """Raises OptionError."""
    if not isinstance(section, Mapping):
        return EditorSettings()
    flags = section.get("flags") or []
    hints = section.get("inlayHints") or {}
    if not isinstance(flags, list) or not isinstance(hints, Mapping):
        raise OptionError("flags must be a list, and inlayHints a table")
    arguments = [argument for flag in flags for argument in str(flag).split()]
    if target := section.get("targetEnv"):
        arguments += ["--target-env", str(target)]
    disabled_kinds = frozenset(kind for kind, is_enabled in hints.items() if is_enabled is False)
    return EditorSettings(Options.from_flags(arguments), disabled_kinds)
