"""Records changes to instructions, and turns them into minimal text edits that keep the comments."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, count, pairwise
from operator import attrgetter

from ....grammar import Op
from ....model import GROUP_DECORATE_OPS, Instruction, Module, Symbol, Type, get_order_key
from ....model.call_graph import ENTRY_POINT_OPS
from ....model.sections import Section
from ....support.diagnostics import Position, Range
from ....support.steps import Steps
from ....syntax.lexer import Token
from ...actions.sections import add_to_section
from ...common.edits import TextEdit, get_full_range, insert_lines, insert_text
from ...common.id_comments import delete_instructions
from ...common.ranges import find_own_line, get_text, get_token_range
from ...document import Stream
from .effects import is_annotation, is_non_semantic

_TOKEN = re.compile(r"[^ \t\r\n]+")


class Rewrite:
    """The module itself does not change, so every method takes the original instructions and token indexes."""

    def __init__(self, module: Module) -> None:
        self.module = module
        self.deleted: set[Instruction] = set()
        self._tokens: defaultdict[Instruction, dict[int, str]] = defaultdict(dict)
        self._token_indexes: dict[Instruction, dict[Symbol, list[int]]] = {}
        """A cache, because an OpSwitch or an OpPhi can have thousands of ids that are looked up one at a time."""
        self._suffixes: defaultdict[Instruction, str] = defaultdict(str)
        self._insertions: list[tuple[Instruction, str]] = []
        self._moves: list[tuple[Instruction, Instruction, Instruction]] = []
        self._undefs: dict[Type, str] = {}
        self._declarations: dict[str, str] = {}

    @property
    def has_changes(self) -> bool:
        return bool(self.deleted or self._tokens or self._suffixes or self._insertions or self._moves)

    def set_token(self, inst: Instruction, token_index: int, text: str) -> None:
        """An empty `text` removes the token."""
        self._tokens[inst][token_index] = text

    def set_statement(self, inst: Instruction, *tokens: str) -> None:
        """Replace the tokens of `inst`, which must have at least as many, with `tokens`."""
        self._tokens[inst] = dict.fromkeys(range(len(inst.template.tokens)), "") | dict(enumerate(tokens))

    def replace_id(self, users: Iterable[Instruction], symbol: Symbol, name: str) -> None:
        """Replace `symbol` with `name` in `users`, except in tokens that are already changed."""
        for inst in users:
            for token_index in self._find_unchanged_tokens(inst, symbol):
                self.set_token(inst, token_index, name)

    def append_operands(self, inst: Instruction, text: str) -> None:
        self._suffixes[inst] += f" {text}"

    def insert_before(self, inst: Instruction, statement: str) -> None:
        self._insertions.append((inst, statement))

    def move_before(self, inst: Instruction, first: Instruction, last: Instruction) -> None:
        """Move the text from `first` to `last`, with its changes, above `inst`."""
        self._moves.append((inst, first, last))

    def declare_undef(self, type: Type) -> str:
        """Return the id of a module-level OpUndef of `type`, which is added if there is none."""
        if type not in self._undefs:
            undefs = (inst for inst in self.module.find_by_opcode(Op.Undef) if inst not in self.deleted)
            if existing := next((inst.result for inst in undefs if not inst.function and inst.type == type), None):
                self._undefs[type] = existing.name
            else:
                name = self._undefs[type] = self.choose_name(f"%undef_{type.name[1:]}")
                self._declarations[name] = f"{name} = {Op.Undef} {type.name}"
        return self._undefs[type]

    def choose_name(self, stem: str) -> str:
        """Return `stem`, with a suffix if that id is in use."""
        names = chain([stem], (f"{stem}_{number}" for number in count(1)))
        return next(name for name in names if name not in self.module.symbols and name not in self._declarations)

    def detach_deleted_ids(self) -> Steps[None]:
        """Remove the annotations and interface entries of the deleted ids. Any other remaining use gets an OpUndef."""
        worklist = sorted(self.deleted, key=get_order_key)
        while worklist:
            yield
            if (symbol := worklist.pop().result) is None:
                continue
            for user in symbol.occurrences - self.deleted:
                token_indexes = self._find_unchanged_tokens(user, symbol)
                if token_indexes and not self._detach_id(user, symbol, token_indexes):
                    self.deleted.add(user)
                    worklist.append(user)

    def _detach_id(self, user: Instruction, symbol: Symbol, token_indexes: list[int]) -> bool:
        """Remove `symbol` from `user`. Return False if `user` must be deleted instead."""
        if user.op in ENTRY_POINT_OPS or user.op in GROUP_DECORATE_OPS:
            # Each target of OpGroupMemberDecorate is followed by a member index.
            token_count = 2 if user.op == Op.GroupMemberDecorate else 1
            for index in token_indexes:
                self._tokens[user] |= dict.fromkeys(range(index, index + token_count), "")
            is_empty_group = user.op in GROUP_DECORATE_OPS and all(
                target.definition in self.deleted for target in user.ids[1:]
            )
            return user.ids[0] is not symbol and not is_empty_group
        if is_annotation(user) or is_non_semantic(user):
            return False
        if symbol.type:
            self.replace_id([user], symbol, self.declare_undef(symbol.type))
        return True

    def _find_unchanged_tokens(self, inst: Instruction, symbol: Symbol) -> list[int]:
        changed = self._tokens.get(inst, ())
        if (indexes := self._token_indexes.get(inst)) is None:
            indexes = self._token_indexes[inst] = {}
            for index, other in inst.get_id_tokens():
                indexes.setdefault(other, []).append(index)
        return [index for index in indexes.get(symbol, ()) if index not in changed]

    def iter_edits(self) -> Stream[TextEdit]:
        """Detach the deleted ids, and yield disjoint edits in text order, in code points."""
        module = self.module
        yield from self.detach_deleted_ids()
        edits = []
        # In text order, the edits need little sorting.
        for edit in delete_instructions(module, sorted(self.deleted, key=get_order_key)):
            edits.append(edit)
            yield None
        for inst in sorted(self._tokens.keys() - self.deleted, key=get_order_key):
            edits += self._iter_token_edits(inst)
            yield None
        edits += (insert_text(get_token_range(module, inst, inst).end, text) for inst, text in self._suffixes.items())
        for inst, statement in self._insertions:
            opcode = module.source.get_tokens(inst)[inst.template.opcode_token_index]
            edits.append(insert_lines(module, get_full_range(module, inst).start, " " * opcode.column + statement))
        if self._declarations:
            edits.append(add_to_section(module, Section.DECLARATIONS, sorted(self._declarations.values())))
        edits.sort()
        insertions = []
        for inst, first, last in self._moves:
            span = get_full_range(module, first, last)
            start, stop = (bisect_left(edits, position, key=lambda edit: edit.range.start) for position in span)
            text = self._apply_edits(span, edits[start:stop])
            edits[start:stop] = [TextEdit(span, "")]
            insertions.append(insert_lines(module, get_full_range(module, inst).start, text))
        yield None
        yield from _merge_adjacent_edits(sorted(edits + insertions, key=attrgetter("range")))

    def _iter_token_edits(self, inst: Instruction) -> Iterator[TextEdit]:
        tokens = _locate_tokens(self.module, inst)
        for index, text in self._tokens[inst].items():
            start, end = tokens[index].range
            if not text and (previous_end := tokens[index - 1].range.end).line == start.line:
                start = previous_end
            if text != tokens[index].text:
                yield TextEdit(Range(start, end), text)

    def _apply_edits(self, span: Range, edits: list[TextEdit]) -> str:
        """Return the text of `span` after `edits`, which are inside it and in text order."""
        parts: list[str] = []
        position: Position = span.start
        for edit in edits:
            parts += get_text(self.module, Range(position, edit.range.start)), edit.text
            position = edit.range.end
        return "".join(parts) + get_text(self.module, Range(position, span.end))


def _locate_tokens(module: Module, inst: Instruction) -> list[Token]:
    if (line := find_own_line(module, inst)) is not None:
        matches = [*_TOKEN.finditer(module.source.buffer.lines[line].partition(";")[0])]
        if len(matches) == len(inst.template.tokens):
            return [Token(match[0], line, match.start()) for match in matches]
    return module.source.get_tokens(inst)


def _merge_adjacent_edits(edits: list[TextEdit]) -> Stream[TextEdit]:
    """An editor applies one deletion of 10,000 lines much faster than 10,000 deletions."""
    run: list[TextEdit] = []
    for edit, following in pairwise([*edits, None]):
        assert edit
        run.append(edit)
        if following and following.range.start == edit.range.end:
            yield None
        else:
            yield TextEdit(Range(run[0].range.start, edit.range.end), "".join(part.text for part in run))
            run = []
