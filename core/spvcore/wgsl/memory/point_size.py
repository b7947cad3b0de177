"""Finds the writes that leave PointSize at 1, though the value comes through variables, composites or calls."""

from collections.abc import Sequence

from ...grammar.names import BuiltIn
from ...model import Instruction, Symbol
from ..analysis.abstract_values import UNKNOWN, AbstractValue, extract_path, list_parts
from ..analysis.interface import get_built_in_decorations
from ..analysis.interpreter import InconclusiveError, Interpreter
from ..errors import TranslationError
from ..globals.definitions import translate_constant
from ..query import QueryDatabase, query

_ONE = "one"


class _PointSizeInterpreter(Interpreter):
    def __init__(self, database: QueryDatabase) -> None:
        super().__init__(database)
        self.other_size_writes: set[Instruction] = set()

    def evaluate_constant(self, symbol: Symbol) -> AbstractValue:
        is_float32 = symbol.type.is_float and symbol.type.width == 32
        return _ONE if is_float32 and translate_constant(self.database, symbol).value == 1 else UNKNOWN

    def get_initial_contents(self, variable: Symbol) -> AbstractValue:
        built_ins = get_built_in_decorations(self.database, variable).values()
        return list_parts([_ONE if built_in == BuiltIn.PointSize else UNKNOWN for built_in in built_ins])

    def evaluate_operation(self, inst: Instruction, operands: Sequence[AbstractValue]) -> AbstractValue:
        return UNKNOWN

    def record_write(self, inst: Instruction, variable: Symbol, contents: AbstractValue) -> None:
        for member, built_in in get_built_in_decorations(self.database, variable).items():
            if built_in == BuiltIn.PointSize and extract_path(contents, [member]) != _ONE:
                self.other_size_writes.add(inst)


@query
def _find_other_size_writes(database: QueryDatabase, entry: Instruction) -> frozenset[Instruction] | None:
    """Return the writes after which PointSize may not be 1, or None if `entry` cannot be analyzed."""
    function, interpreter = database.find_function(database.get_operands(entry)[1]), _PointSizeInterpreter(database)
    if function is None:
        return None
    try:
        interpreter.run_function(function)
    except InconclusiveError:
        return None
    return frozenset(interpreter.other_size_writes)


def is_unit_size_write(database: QueryDatabase, write: Instruction) -> bool:
    """Return whether PointSize is 1 after `write`, in every entry point that reaches it."""
    try:
        results = [_find_other_size_writes(database, entry) for entry in database.get_entry_points([write.function])]
    except TranslationError:
        # Lowering reports the failure at its own line.
        return False
    return bool(results) and all(writes is not None and write not in writes for writes in results)
