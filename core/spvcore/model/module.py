"""The module: applies edits, updates the model in small steps, and reports the changes to its listeners.

An update has four phases: parse the edited lines, recompute the IdInfos of *stale* instructions (those with an id
whose IdInfo or definition changed), update the *summaries* (CFGs and the call graph), and notify the listeners.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from heapq import heappop, heappush
from itertools import chain

from ..config.options import Options
from ..grammar import Op, Version, activate_grammar
from ..support.diagnostics import Position
from ..syntax.parser import reparse_with_context
from .call_graph import ENTRY_POINT_OPS, CallGraph
from .cfg import ControlFlowGraph
from .features import FEATURE_OPS, ModuleFeatures
from .incremental.changes import FEATURE_COMPLETENESS, MEMORY_MODEL, PARENTS, SECTIONS, SETTINGS, ChangeKind, Changes
from .incremental.def_use import DefUseIndex
from .incremental.indexes import BuiltInIndex, UndefinedIdIndex
from .incremental.parents import assign_parents
from .incremental.source import Replacement, SourceIndex
from .inference import compute_id_info, get_operand_context
from .nodes import UNKNOWN, Block, Function, Instruction, Symbol, get_order_key
from .numbering import resolve_raw_ids
from .sections import CFG_OPS
from .settings import DirectiveIndex, ModuleSettings

STEP_SIZE = 200
"""The number of lines to parse, or IdInfos to recompute, in one step of about a millisecond."""


class Module:
    def __init__(self, text: str = "", options: Options | None = None, fallback: Options | None = None) -> None:
        """The model is empty until `run_pending_updates`, or enough calls of `run_step`."""
        self.source = SourceIndex()
        self.instructions = self.source.instructions
        self.symbols = self.source.symbols
        self.sections = bytearray()
        """The Section of each instruction, by its index."""
        self.features = ModuleFeatures()
        self.settings = ModuleSettings()
        self.directives = DirectiveIndex(self.source)
        self.call_graph = CallGraph()
        self.built_ins = BuiltInIndex()
        self.cfgs: dict[Function, ControlFlowGraph] = {}
        """The cache of `get_cfg`."""
        self.listeners: list[Callable[[Changes], None]] = []
        """Each is called with the accumulated changes whenever the module becomes up to date."""
        self.is_up_to_date = False
        self.raw_id_users: set[Instruction] = set()
        """The instructions with an id written as a raw word, whose meaning changes when ids are renumbered."""

        self._are_summaries_current = False
        self._def_use = DefUseIndex()
        self.undefined_ids = UndefinedIdIndex()
        self._changes: Changes = defaultdict(set)
        self._stale_heap: list[tuple[int, Instruction]] = []
        """A heap, in text order, of the instructions whose template or IdInfo may be out of date."""
        self._stale_unsorted: list[Instruction] = []
        """Stale instructions that are not yet on the heap."""
        self._queued: set[Instruction] = set()
        self.grammar_directory: str | None = None
        self.set_options(options, fallback)
        activate_grammar(self.grammar_directory)
        if text:
            self.apply_edit(Position(0, 0), Position(0, 0), text)

    def set_options(self, options: Options | None, fallback: Options | None = None) -> None:
        """`options` take precedence over the settings in the text, and those over `fallback`."""
        self._options = options or Options(), fallback or Options()
        self.is_up_to_date = self._are_summaries_current = False
        grammar_directory = self._options[0].grammar or self._options[1].grammar
        if grammar_directory != self.grammar_directory:
            self.grammar_directory = grammar_directory
            self._apply_replacement(self.source.discard_instructions())

    def mark_as_disassembly(self) -> None:
        """Record that the text came from a binary, so that its `; Version:` header overrides an older target."""
        self.directives.is_disassembly = True
        self.is_up_to_date = False

    def apply_edit(self, start: Position, end: Position, text: str) -> None:
        """Replace the range from `start` to `end`, which are in code points and within the document, with `text`."""
        activate_grammar(self.grammar_directory)
        self.directives.record_splice(self.source.apply_edit(start, end, text))
        self.is_up_to_date = self._are_summaries_current = False
        # Parse immediately, so that distant edits do not merge into one large unparsed range.
        if self.source.unparsed_line_count <= STEP_SIZE:
            self._apply_replacement(self.source.parse_pending_lines(STEP_SIZE))

    def load_instructions(self, instructions: list[Instruction], version: Version) -> None:
        """Give an empty module the `instructions` of a binary. It has no text, so it cannot be edited or shown."""
        self.directives.binary_version = version
        self._apply_replacement(self.source.append_instructions(instructions))

    def run_step(self, size: int = STEP_SIZE) -> None:
        activate_grammar(self.grammar_directory)
        if not self.source.is_parsed:
            self._apply_replacement(self.source.parse_pending_lines(size))
        elif self._stale_unsorted:
            self._sort_stale(size * 10)
        elif self._stale_heap:
            self._recompute_stale(size)
        elif not self._are_summaries_current:
            if not (self.raw_id_users and self._rebind_raw_ids()):
                self._update_summaries()
        elif not self.is_up_to_date:
            self._notify_listeners()

    def run_pending_updates(self) -> Module:
        activate_grammar(self.grammar_directory)
        while not self.is_up_to_date:
            self.run_step(STEP_SIZE * 10)
        return self

    @property
    def is_consistent(self) -> bool:
        """Whether every instruction matches its text. Lines may still be unparsed, and IdInfos out of date."""
        return not self.source.has_stale_instructions

    @property
    def opcodes(self) -> set[str]:
        return {op for op, instructions in self._def_use.by_op.items() if instructions}

    def count_by_opcode(self, *ops: str) -> int:
        return sum([len(self._def_use.by_op.get(op, ())) for op in ops])

    def find_by_opcode(self, *ops: str) -> list[Instruction]:
        """Return the instructions with any of the opcodes `ops`, in text order."""
        by_op = self._def_use.by_op
        return sorted([inst for op in ops for inst in by_op.get(op, ())], key=get_order_key)

    def find_undefined_id_users(self, op: str) -> list[Instruction]:
        """Return the instructions with the opcode `op` that use an undefined id, in text order."""
        return self.undefined_ids.find_users(self._def_use.by_op[op])

    def get_body(self, function: Function) -> list[Instruction]:
        """Return the instructions of `function`, from its header to its last instruction."""
        instructions = self.instructions
        start = self.source.get_index(function.header)
        # A function is contiguous, so an exponential search finds its end.
        stop = start
        stride = 1
        while stride:
            if stop + stride <= len(instructions) and instructions[stop + stride - 1].function is function:
                stop += stride
                stride *= 2
            else:
                stride //= 2
        return instructions[start:stop]

    def get_cfg(self, function: Function) -> ControlFlowGraph:
        cfg = self.cfgs.get(function)
        if cfg is None:
            cfg = self.cfgs[function] = ControlFlowGraph(function, self.get_body(function))
        return cfg

    def get_neighbor(self, inst: Instruction, offset: int) -> Instruction | None:
        index = self.source.get_index(inst) + offset
        return self.instructions[index] if 0 <= index < len(self.instructions) else None

    def _apply_replacement(self, replacement: Replacement) -> None:
        start, removed, added = replacement
        if not removed and not added:
            return
        changes = self._changes
        changes[ChangeKind.INSTRUCTION].update(added)
        changes[ChangeKind.REMOVED].update(removed)
        self._queued.difference_update(removed)
        self.raw_id_users.difference_update(removed)
        defined = {inst.result for inst in chain(removed, added) if inst.result}
        changes[ChangeKind.DEFINITION] |= defined
        # An id that occurs in no existing instruction has no user to invalidate.
        old_states = {symbol: (_get_parents(symbol), symbol.info) for symbol in defined if symbol.occurrences}

        annotated = self._def_use.replace_instructions(removed, added, changes)
        self._assign_parents(replacement)
        for symbol in old_states:
            if symbol.definition is None:
                symbol.info = UNKNOWN
        # New instructions are in text order, so one pass computes their IdInfos.
        self._update_id_infos(added)
        added_set = set(added)
        users_of_moved: set[Instruction] = set()
        for symbol, (parents, info) in old_states.items():
            # A definition that is replaced within its block still dominates the same users.
            if parents is None or parents != _get_parents(symbol):
                users_of_moved |= symbol.occurrences
            elif info is not symbol.info:
                self._invalidate_instructions(symbol.occurrences - added_set)
        self._invalidate_instructions(users_of_moved - added_set, may_change_cfg=True)
        for symbol in annotated:
            # Annotations affect the id's own IdInfo, and those of the types that use it as a forward pointer.
            users = symbol.occurrences - added_set
            if users:
                self._invalidate_instructions({inst for inst in users if inst.result is symbol or inst.declares_type})
        changes[ChangeKind.NEIGHBORS].update(self.instructions[max(0, start - 1) : start])
        changes[ChangeKind.NEIGHBORS].update(self.instructions[start + len(added) : start + len(added) + 1])

    def _assign_parents(self, replacement: Replacement) -> None:
        start, removed, added = replacement
        changes = self._changes
        stop = start + len(added)
        old_sections = self.sections[start : start + len(removed)]
        self.sections[start : start + len(removed)] = bytes(len(added))
        for inst, function, block in list(assign_parents(self.instructions, self.sections, start, stop)):
            changes[ChangeKind.INSTRUCTION].add(inst)
            if function is not inst.function or block is not inst.block:
                changes[ChangeKind.CFG].update((function, inst.function))
            if function is not inst.function or (block is None) != (inst.block is None):
                changes[ChangeKind.OCCURRENCES].update(inst.ids)
            if function is not inst.function:
                changes[ChangeKind.MODULE].update((PARENTS, SECTIONS))
                self._invalidate_instructions(inst.result.occurrences if inst.result else set(), may_change_cfg=True)
        changes[ChangeKind.CFG].update({inst.function for inst in chain(removed, added) if inst.op in CFG_OPS})
        if self.sections[start:stop] != old_sections:
            changes[ChangeKind.MODULE].add(SECTIONS)

    def _update_id_infos(self, instructions: Iterable[Instruction]) -> None:
        """Recompute the template and the result's IdInfo of each of `instructions`."""
        for inst in instructions:
            template, result = inst.template, inst.result
            if template.context_id_index is not None:
                inst.template = reparse_with_context(template, get_operand_context(inst, template.context_id_index))
                if inst.template is not template and inst.op == Op.Switch:
                    self._changes[ChangeKind.CFG].add(inst.function)
                template = inst.template
            if template.raw_ids:
                self.raw_id_users.add(inst)
            if result is not None and result.definition is inst:
                result.info = compute_id_info(inst, result)

    def _recompute_stale(self, count: int) -> None:
        for _ in range(count):
            if len(self._stale_unsorted) > count:
                return
            self._sort_stale(count)
            if not self._stale_heap:
                return
            inst = heappop(self._stale_heap)[1]
            if inst in self._queued:
                self._queued.remove(inst)
                result = inst.result
                old_info = result and result.info
                self._update_id_infos((inst,))
                if result and result.info is not old_info:
                    self._changes[ChangeKind.DEFINITION].add(result)
                    self._invalidate_instructions(result.occurrences - {inst})

    def _invalidate_instructions(self, instructions: set[Instruction], may_change_cfg: bool = False) -> None:
        """Queue `instructions` for recomputation. If `may_change_cfg`, also invalidate the CFGs they define."""
        self._changes[ChangeKind.INSTRUCTION] |= instructions
        if may_change_cfg:
            self._changes[ChangeKind.CFG].update(inst.function for inst in instructions if inst.op in CFG_OPS)
        self._stale_unsorted += instructions - self._queued
        self._queued |= instructions

    def _sort_stale(self, count: int) -> None:
        """Move `count` stale instructions to the heap. This is bounded because a type can have 100,000 users."""
        for inst in self._stale_unsorted[-count:]:
            if inst.result or inst.template.context_id_index is not None:
                heappush(self._stale_heap, (inst.order_key, inst))
            else:
                self._queued.discard(inst)
        del self._stale_unsorted[-count:]

    def _rebind_raw_ids(self) -> bool:
        """Return whether any instruction was replaced. This renumbers the whole module, but raw ids are rare."""
        preserve_numeric_ids = self.directives.resolve_settings(*self._options).options.preserve_numeric_ids
        replacements = [*resolve_raw_ids(sorted(self.raw_id_users), self.source, preserve_numeric_ids)]
        for old, new in replacements:
            self._apply_replacement(self.source.substitute_instruction(old, new))
        self.raw_id_users = {
            inst for inst in self.raw_id_users if inst.template.raw_ids or inst.template.resolved_words
        }
        return bool(replacements)

    def _update_summaries(self) -> None:
        """Invalidate changed CFGs and update the call graph. After another edit it reruns on all pending changes."""
        changes = self._changes
        removed = changes[ChangeKind.REMOVED]
        changes[ChangeKind.CFG].discard(None)
        for function in changes[ChangeKind.CFG]:
            # No result can depend on a CFG that was never built.
            was_built = self.cfgs.pop(function, None) is not None
            if was_built and function.header not in removed and function.header.function is function:
                changes[ChangeKind.INSTRUCTION].update(self.get_body(function))
        changes[ChangeKind.INSTRUCTION] -= removed
        if Op.FunctionParameter in changes[ChangeKind.OPCODE]:
            # A function with no OpFunction can be removed without a change to any control-flow instruction.
            for inst in removed:
                if inst.function and inst.function.header is inst:
                    self.cfgs.pop(inst.function, None)

        calls_changed = self.call_graph.update_summaries(changes)
        entry_points = [
            inst for op in ENTRY_POINT_OPS for inst in changes[ChangeKind.INSTRUCTION] & self._def_use.by_op[op]
        ]
        functions_changed = Op.Function in changes[ChangeKind.OPCODE]
        if calls_changed or functions_changed or self.call_graph.has_root_changed(changes, entry_points):
            self.call_graph.update_reachability(self.find_by_opcode(*ENTRY_POINT_OPS), changes)
        self._are_summaries_current = True

    def _notify_listeners(self) -> None:
        changes = self._changes
        self._changes = defaultdict(set)
        self.symbols.remove_unreferenced(changes[ChangeKind.REMOVED])
        self.built_ins.apply_changes(changes, self._def_use.by_op[Op.Decorate])
        self.undefined_ids.apply_changes(changes)
        if not FEATURE_OPS.isdisjoint(changes[ChangeKind.OPCODE]):
            self._update_features(changes)
        settings = self.directives.resolve_settings(*self._options)
        if settings != self.settings:
            changes[ChangeKind.MODULE].add(SETTINGS)
        self.settings = settings
        self.is_up_to_date = True
        for listener in self.listeners:
            listener(changes)

    def _update_features(self, changes: Changes) -> None:
        old = self.features
        new = self.features = ModuleFeatures.from_instructions(self.find_by_opcode)
        changes[ChangeKind.FEATURE].update(old.capabilities ^ new.capabilities, old.extensions ^ new.extensions)
        if old.is_incomplete != new.is_incomplete:
            changes[ChangeKind.MODULE].add(FEATURE_COMPLETENESS)
        if (old.addressing_model, old.memory_model) != (new.addressing_model, new.memory_model):
            changes[ChangeKind.MODULE].add(MEMORY_MODEL)


def _get_parents(symbol: Symbol) -> tuple[Function | None, Block | None] | None:
    """Return the function and block that define `symbol`, or None unless it has exactly one definition."""
    definition = symbol.definition
    return (definition.function, definition.block) if definition and not symbol.redefinitions else None
