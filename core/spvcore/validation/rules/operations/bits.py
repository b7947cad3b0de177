"""Rules for shifts, bitwise operations and bit fields."""

from ....support.diagnostics import FixHint
from ...checks.componentwise import check_same_component_count
from ...checks.operations import register_operation
from ...constraints import INT, INTS, RESULT, SAME_TYPE, match_width
from ...views import OperandView

_ANY_WIDTH_FLAG = "--allow-vulkan-32-bit-bitwise"
_PER_COMPONENT = (INTS, check_same_component_count)
_SAME_SHAPE_AS_RESULT = (*_PER_COMPONENT, match_width(RESULT))


def _check_vulkan_base_width(base: OperandView) -> None:
    if base.context.env.is_vulkan and not base.context.options.allow_vulkan_32_bit_bitwise:
        base.require_condition(
            base.type.scalar.width == 32,
            f"have 32-bit components in Vulkan without {_ANY_WIDTH_FLAG}",
            vuid="RuntimeSpirv-None-10824",
            fix_hint=FixHint("flag", _ANY_WIDTH_FLAG),
        )


_BASE = (SAME_TYPE, _check_vulkan_base_width)

register_operation(
    "OpShiftRightLogical OpShiftRightArithmetic OpShiftLeftLogical", INTS, _SAME_SHAPE_AS_RESULT, _PER_COMPONENT
)
register_operation("OpBitwiseOr OpBitwiseXor OpBitwiseAnd OpNot", INTS, _SAME_SHAPE_AS_RESULT, _SAME_SHAPE_AS_RESULT)
register_operation("OpBitFieldInsert", INTS, _BASE, SAME_TYPE, INT, INT)
register_operation("OpBitFieldSExtract OpBitFieldUExtract OpBitReverse", INTS, _BASE, INT, INT)
register_operation("OpBitCount", INTS, (*_PER_COMPONENT, _check_vulkan_base_width))
