"""Instructions that translate to one expression with no side effect, in functions and in OpSpecConstantOp alike."""

from . import arithmetic, composites, conversions, extended, integers
from .registry import OPERATORS

__all__ = ["OPERATORS", "arithmetic", "composites", "conversions", "extended", "integers"]
