"""Opcode sets that classify types, constants, variables and decorations."""

from ..grammar import CORE, Op

CONSTANT_OPS = frozenset(name for name in CORE.by_name if name.startswith(("OpConstant", "OpSpecConstant")))
SPEC_CONSTANT_OPS = frozenset(name for name in CONSTANT_OPS if name.startswith("OpSpecConstant"))
VARIABLE_OPS = frozenset({Op.Variable, Op.UntypedVariableKHR})

MEMBER_DECORATE_OPS = frozenset({Op.MemberDecorate, Op.MemberDecorateString, Op.MemberDecorateIdEXT})
DECORATE_OPS = MEMBER_DECORATE_OPS | {Op.Decorate, Op.DecorateId, Op.DecorateString}
GROUP_DECORATE_OPS = frozenset({Op.GroupDecorate, Op.GroupMemberDecorate})
DIRECT_OR_GROUP_DECORATE_OPS = DECORATE_OPS | GROUP_DECORATE_OPS

SCALAR_OPS = frozenset({Op.TypeBool, Op.TypeInt, Op.TypeFloat})
POINTER_OPS = frozenset({Op.TypePointer, Op.TypeUntypedPointerKHR})
ARRAY_OPS = frozenset({Op.TypeArray, Op.TypeRuntimeArray})
VECTOR_OPS = frozenset({Op.TypeVector, Op.TypeVectorIdEXT})
COOPERATIVE_MATRIX_OPS = frozenset({Op.TypeCooperativeMatrixKHR, Op.TypeCooperativeMatrixNV})
