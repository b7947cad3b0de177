"""Request handlers and commands. Each calls `spvcore.ide`, and converts the result to JSON that the client supports."""

from . import (
    binaries,
    code_actions,
    comparison,
    completion,
    hover,
    navigation,
    saving,
    semantic_tokens,
    structure,
    text_edits,
    views,
)

__all__ = [
    "binaries",
    "code_actions",
    "comparison",
    "completion",
    "hover",
    "navigation",
    "saving",
    "semantic_tokens",
    "structure",
    "text_edits",
    "views",
]
