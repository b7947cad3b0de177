"""Finds the instructions that use a name which only `--grammar` defines. Their effect is unknown."""

from ...grammar import Op, load_grammar
from ...model import Instruction
from ..query import QueryDatabase


def find_added_name_users(database: QueryDatabase) -> list[Instruction]:
    if not database.options.grammar:
        return []
    specs = load_grammar(database.options.grammar).core.by_opcode.values()
    # OpSource only names the source language, and OpCapability matters only through its uses.
    candidate_ops = [
        spec.name
        for spec in specs
        if spec.name not in (Op.Source, Op.Capability)
        and (spec.is_added or any(operand.kind.by_value for operand in spec.operands))
    ]
    return [
        inst
        for inst in database.find_by_opcode(*candidate_ops)
        if inst.template.has_added_operand or (inst.template.spec and inst.template.spec.is_added)
    ]
