"""Decodes a binary's instructions in order. As in text, those that differ only in their ids share one template."""

import sys
from collections.abc import Callable, Sequence
from functools import cache
from operator import itemgetter

from ..grammar import Op, get_extended_set, grammar_listeners
from ..syntax.decoder import decode_instruction
from ..syntax.expected_operands import EXTENDED_OPS
from ..syntax.numbers import NumberType
from ..syntax.templates import InstructionTemplate, OperandContext, ParsedOperand


class DecodedTemplate(InstructionTemplate):
    __slots__ = ("id_word_indexes",)
    id_word_indexes: list[int]
    """By `ParsedOperand.id_index`. Set only if the template is well formed."""


DecodedInstruction = tuple[InstructionTemplate, Sequence[int]]
"""A template and the words of one instruction. Templates are shared, so read an id as `words[operand.token_index]`."""

_KeyLayout = tuple[Callable[[Sequence[int]], object], int]
"""A getter of an instruction's literal words, and the index of the id that supplies its `OperandContext`, or 0."""

MAX_TEMPLATE_COUNT = 1 << 13
MAX_CACHED_WORD_COUNT = 100

_key_layouts: dict[tuple[int, int], _KeyLayout] = {}
"""By first word and length, the layout of the last such instruction."""
_templates: dict[tuple[_KeyLayout, object, object], DecodedTemplate] = {}
"""By layout, literal words and context. No key has an id, so all modules share the templates."""
_make_getter = cache(itemgetter)

_CONTEXT_FACTORIES: dict[str, Callable[..., OperandContext]] = {
    Op.TypeInt: lambda width, signedness: NumberType(width.value, signed=signedness.value != 0),
    Op.TypeFloat: lambda width, encoding=None: NumberType(width.value, True, encoding=encoding and encoding.encoded[0]),
    Op.ExtInstImport: lambda name: get_extended_set(name.value),
}


def _clear_caches() -> None:
    _key_layouts.clear()
    _templates.clear()
    _make_getter.cache_clear()


grammar_listeners.append(_clear_caches)


def get_id_word_indexes(template: InstructionTemplate) -> set[int]:
    return {operand.token_index for operand in _list_id_operands(template)}


def _list_id_operands(template: InstructionTemplate) -> list[ParsedOperand]:
    """Return the operands that are ids, in the order of the text."""
    operands = (template.result, template.result_type, *template.operands)
    return [operand for operand in operands if operand and operand.spec.kind.is_id]


def _replace_ids_with_indexes(template: DecodedTemplate) -> None:
    """Give the well-formed `template` what the model needs, and remove the id numbers of its first instruction."""
    id_operands = _list_id_operands(template)
    template.id_word_indexes = [operand.token_index for operand in id_operands]
    for id_index, operand in enumerate(id_operands):
        operand.value, operand.id_index = None, id_index
    values = [None if operand.is_payload else operand.encoded for operand in template.operands]
    template.validation_cache_key = sys.intern(f"{template.op} {values}")


class BinaryDecoder:
    def __init__(self) -> None:
        self._contexts: dict[int, OperandContext] = {}
        """By id, the number type or extended instruction set that later operands depend on."""

    def get_context(self, id: int) -> OperandContext:
        return self._contexts.get(id)

    def read_instruction(self, words: Sequence[int]) -> DecodedTemplate:
        contexts = self._contexts
        template = None
        if layout := _key_layouts.get((words[0], len(words))):
            get_literals, context_index = layout
            template = _templates.get(
                (layout, get_literals(words), context_index and contexts.get(words[context_index]))
            )
        template = template or self._decode_template(words)
        if template.result and not template.is_malformed:
            if template.result_type:
                contexts.setdefault(words[2], contexts.get(words[1]))
            else:
                make_context = _CONTEXT_FACTORIES.get(template.op)
                contexts.setdefault(words[1], make_context(*template.operands) if make_context else None)
        return template

    def _decode_template(self, words: Sequence[int]) -> DecodedTemplate:
        template = DecodedTemplate(())
        context_index = 0

        def record_context_use(id: int) -> OperandContext:
            nonlocal context_index
            context_index = 3 if template.op in EXTENDED_OPS else 1
            return self.get_context(id)

        template.encoding = list(words)
        decode_instruction(template, words, range(len(words)), record_context_use)
        if template.is_malformed:
            return template
        _replace_ids_with_indexes(template)
        if len(words) <= MAX_CACHED_WORD_COUNT:
            if len(_templates) > MAX_TEMPLATE_COUNT:
                _clear_caches()
            id_indexes = template.id_word_indexes
            get_literals = _make_getter(*(index for index in range(len(words)) if index not in id_indexes))
            layout = _key_layouts[words[0], len(words)] = get_literals, context_index
            _templates[layout, get_literals(words), context_index and self.get_context(words[context_index])] = template
        return template
