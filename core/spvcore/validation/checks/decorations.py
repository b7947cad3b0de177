"""Diagnostic codes and groups of decorations that several rule packages share."""

from ...grammar.names import Decoration
from ...support.diagnostics import Code

MISSING_DECORATION = Code(
    "missing-decoration",
    "A variable or type lacks a decoration that its use requires. The client API uses these decorations to bind "
    "resources, match interfaces and lay out memory.",
)
DECORATION_CONFLICT = Code(
    "decoration-conflict",
    "A target has the same decoration twice, or two mutually exclusive decorations, so its meaning is ambiguous.",
)
INTERPOLATION = (Decoration.Flat, Decoration.NoPerspective, Decoration.Centroid, Decoration.Sample)
