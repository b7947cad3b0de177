"""The table of a buffer struct's offsets, sizes and padding."""

from ...model import Module, Symbol
from ...model.buffer_layout import LayoutCalculator, LayoutRules, get_descriptor_sizes, get_stride_decoration
from ...model.type_text import abbreviate_type
from ..common.descriptions import get_member_debug_names
from ..common.markdown import format_code, format_table

MAX_ROW_COUNT = 64


def format_layout_table(module: Module, symbol: Symbol) -> str | None:
    """Return the table if `symbol` is a struct with offsets, a pointer to one, or a variable that holds one."""
    type = symbol.declared_type or symbol.type
    struct = (type.pointee or type).innermost
    if not struct.is_struct:
        return None
    # The layout rules affect only alignments, which the table omits.
    calculator = LayoutCalculator(LayoutRules(), get_descriptor_sizes(module.settings.options))
    fields = calculator.get_member_layouts(struct)
    names = get_member_debug_names(struct)
    rows = []
    for field in fields[:MAX_ROW_COUNT]:
        member_type = field.laid_out.type
        name = names.get(field.member)
        stride = calculator.get_byte_count(get_stride_decoration(member_type)) or field.laid_out.matrix_stride
        size = str(field.size or "unsized") + (f" (stride {stride})" if stride else "")
        padding = f"overlaps by {-field.padding}" if field.padding < 0 else field.padding or ""
        title = f"{field.member} {format_code(name)}" if name else field.member
        rows.append([title, format_code(abbreviate_type(member_type)), field.offset, size, padding])
    if not rows:
        return None
    table = format_table(["Member", "Type", "Offset", "Size", "Padding"], rows)
    omitted_count = len(fields) - len(rows)
    return f"{table}\n\n{omitted_count} more members" if omitted_count else table
