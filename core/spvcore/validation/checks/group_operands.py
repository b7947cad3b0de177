"""Operand types that the group and non-uniform group instructions share."""

from ..constraints import TypeConstraint

SCALAR_OR_VECTOR = TypeConstraint(
    "a numeric or Boolean scalar or vector", lambda type: (type.element if type.is_vector else type).is_scalar
)
