"""Searches for single-instruction moves that explain position-dependent errors.

A *symptom* is an error that depends on instruction order: a moved OpLabel breaks both the block that it left and the
block that it entered. Each instruction near a symptom is a candidate. A candidate is a *repair* if removing it leaves
a valid order, and it can be reinserted: in a *gap*, a position where the order is invalid without it, or between the
definitions and the uses of its ids. The cost depends on the number of errors, not on the size of the module.
"""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from itertools import chain, islice, pairwise
from typing import NamedTuple

from ...grammar import Op
from ...model import Function, Instruction, Module, Symbol, UnresolvedDiagnostic
from ...model.sections import Section
from ...syntax.codes import OPERAND_CONTEXT
from ..checks.section_order import LAYOUT_ORDER
from ..ssa import FORWARD_REFERENCE, get_backward_references
from .layout_automaton import TERMINATOR_ROLES, Role, get_role, is_anchor, is_valid_order

MAX_GAP_COUNT = 24
MAX_CANDIDATE_COUNT = 48
MAX_SEARCH_LENGTH = 2000
"""Limits on the search. Errors beyond them are shown as the rules reported them."""

ORDER_CODES = frozenset({"layout-order", "function-structure", "missing-label", "missing-terminator", "block-order"})
_ID_CODES = frozenset({"forward-reference", "not-dominated", "operand-context", "sampled-image-use"})
_CFG_CODES = frozenset(
    {"phi-parents", "branch-to-entry", "block-before-dominator", "foreign-label", "merge-block", "back-edge"}
    | {"construct-entry", "construct-exit", "missing-merge", "case-fallthrough", "not-dominated", "sampled-image-use"}
)
_POSITIONAL_CODES = (
    ORDER_CODES | _ID_CODES | _CFG_CODES | {"storage-class", "return-type", "linkage", "parameter-count"}
)
_SIGNATURE_OPS = (Op.ReturnValue, Op.FunctionParameter)
"""Their operand types depend on the function that they are in."""

_BOUNDARY_OPS = frozenset({Op.Function, Op.Label, Op.FunctionEnd})
_BOUNDARY_ROLES = (Role.FUNCTION, Role.FUNCTION_END, Role.LABEL, *TERMINATOR_ROLES)
"""These always leave a gap."""
_CFG_ROLES = (*_BOUNDARY_ROLES, Role.SELECTION_MERGE, Role.LOOP_MERGE, Role.PHI)
_FUNCTION_ONLY_ROLES = frozenset({*_CFG_ROLES, Role.PARAMETER, Role.LOCAL_VARIABLE, Role.BODY})

_EMPTY_FUNCTION_PENALTY = 2
_WRONG_FUNCTION_PENALTY = 4


class Repair(NamedTuple):
    inst: Instruction
    explained: list[UnresolvedDiagnostic]
    is_out_of_order: bool
    """Whether the layout forbids its opcode at its position. If False, only its ids are unavailable there."""
    gap: int | None
    """The index of the instruction that it belongs before."""
    rank: tuple[int, ...]
    """Of two repairs that explain the same diagnostic, the one with the greater rank is reported."""


def find_repairs(diagnostics: list[UnresolvedDiagnostic], module: Module) -> list[Repair]:
    """Return the repairs for the position-dependent errors among `diagnostics`, the highest rank first."""
    symptoms = [diagnostic for diagnostic in diagnostics if _is_positional(diagnostic)]
    if not any(symptom.code.name in ORDER_CODES | _ID_CODES for symptom in symptoms):
        return []
    return sorted(_RepairFinder(symptoms, module).iter_repairs(), key=lambda repair: repair.rank, reverse=True)


def _is_positional(diagnostic: UnresolvedDiagnostic) -> bool:
    inst = diagnostic.span.instruction
    name = diagnostic.code.name
    if inst is None or (diagnostic.code is OPERAND_CONTEXT and inst.template.context_id_index is None):
        return False
    return name in _POSITIONAL_CODES or (name == "operand-type" and inst.op in _SIGNATURE_OPS)


def get_instruction(diagnostic: UnresolvedDiagnostic) -> Instruction:
    assert diagnostic.span.instruction
    return diagnostic.span.instruction


def _find_late_definition(diagnostic: UnresolvedDiagnostic) -> Instruction | None:
    """Return the definition that `diagnostic` reports as unavailable at its instruction, if any."""
    inst = get_instruction(diagnostic)
    if diagnostic.code is OPERAND_CONTEXT:
        definition = inst.ids[inst.template.context_id_index or 0].definition
        return definition if definition and inst < definition else None
    if diagnostic.code.name not in _ID_CODES:
        return None
    symbol = dict(inst.get_id_tokens()).get(diagnostic.span.token_index or 0)
    return symbol.definition if symbol else None


class _RepairFinder:
    def __init__(self, symptoms: list[UnresolvedDiagnostic], module: Module) -> None:
        self._module = module
        self._instructions = module.instructions
        self._symptoms = symptoms
        self._by_instruction: defaultdict[Instruction, list[UnresolvedDiagnostic]] = defaultdict(list)
        self._by_definition: defaultdict[Instruction, list[UnresolvedDiagnostic]] = defaultdict(list)
        for diagnostic in symptoms:
            self._by_instruction[get_instruction(diagnostic)].append(diagnostic)
            if definition := _find_late_definition(diagnostic):
                self._by_definition[definition].append(diagnostic)
        self._invalid_segments = self._find_invalid_segments()

    def iter_repairs(self) -> Iterator[Repair]:
        definitions = islice(self._by_definition, MAX_CANDIDATE_COUNT)
        users = map(get_instruction, chain.from_iterable(self._by_definition.values()))
        candidates = chain(self._iter_gap_neighbors(), definitions, islice(users, MAX_CANDIDATE_COUNT))
        for inst in dict.fromkeys(candidates):
            yield from self._find_repairs_for(inst)

    def _get_segment(self, start: int, stop: int) -> range:
        """Extend the indexes from `start` to `stop` to the anchor on each side, or to one beyond the module."""
        instructions = self._instructions
        first, last = start - 1, stop
        while first >= 0 and not is_anchor(instructions[first]):
            first -= 1
        while last < len(instructions) and not is_anchor(instructions[last]):
            last += 1
        return range(first, last + 1)

    def _iter_gap_neighbors(self) -> Iterator[Instruction]:
        """Yield the first two and the last two instructions of each invalid segment."""
        for segment in self._invalid_segments:
            for index in (*segment[:2], *segment[-2:]):
                if 0 <= index < len(self._instructions):
                    yield self._instructions[index]

    def _is_valid(self, segment: range, removed: Instruction | None = None, inserted_at: int | None = None) -> bool:
        """Return whether `segment` is valid without `removed`, or with it before the index `inserted_at` instead."""
        instructions = self._instructions
        earlier = (instructions[index] for index in range(segment.start, -1, -1))
        anchors = [*islice((inst for inst in earlier if inst is not removed and is_anchor(inst)), 2)]
        following = instructions[segment.start + 1 : segment.stop]
        if removed and inserted_at is not None:
            offset = inserted_at - segment.start - 1
            following = [
                *_exclude_instruction(following[:offset], removed),
                removed,
                *_exclude_instruction(following[offset:], removed),
            ]
        else:
            following = _exclude_instruction(following, removed)
        return is_valid_order(anchors[::-1], following, segment.stop > len(instructions))

    def _find_invalid_segments(self) -> list[range]:
        segments: dict[range, bool] = {}
        for index in islice(self._iter_seed_indexes(), 8 * MAX_GAP_COUNT):
            for gap in (index, index + 1):
                if (segment := self._get_segment(gap, gap)) not in segments:
                    segments[segment] = self._is_valid(segment)
        return [segment for segment, is_valid in segments.items() if not is_valid][:MAX_GAP_COUNT]

    def _iter_seed_indexes(self) -> Iterator[int]:
        """Yield the indexes next to which the order may be invalid, the likeliest first."""
        get_index = self._module.source.get_index
        misordered = [get_instruction(symptom) for symptom in self._symptoms if symptom.code.name in ORDER_CODES]
        # Rules report only the start of a run of misplaced instructions, so the other end needs a seed too.
        for function in islice(dict.fromkeys(inst.function for inst in misordered), MAX_GAP_COUNT):
            if function:
                start = get_index(function.header)
                yield from (start, self._find_next(start), start + len(self._module.get_body(function)) - 1)
        for index in map(get_index, dict.fromkeys([*misordered[:MAX_GAP_COUNT], *misordered[-MAX_GAP_COUNT:]])):
            yield from (index, self._find_next(index))
        yield from map(get_index, self._by_definition)
        yield from map(get_index, self._by_instruction)

    def _find_next(self, start: int, ops: Container[str] = _BOUNDARY_OPS) -> int:
        """Return the index of the next instruction with one of `ops`, or of the last instruction searched."""
        indexes = range(start, len(self._instructions))[:MAX_SEARCH_LENGTH]
        return next((index for index in indexes[1:] if self._instructions[index].op in ops), indexes[-1])

    def _find_repairs_for(self, inst: Instruction) -> Iterator[Repair]:
        role = get_role(inst)
        if role is Role.UNKNOWN:
            return
        index = self._module.source.get_index(inst)
        own_segment = self._get_segment(index, index + 1)
        adjacent = [
            segment
            for segment in self._invalid_segments
            if segment.start >= own_segment.start and segment.stop <= own_segment.stop
        ]
        is_misplaced_boundary = role in _BOUNDARY_ROLES and bool(adjacent)
        if self._is_valid(own_segment, inst):
            if is_misplaced_boundary:
                for segment in self._invalid_segments:
                    if segment not in adjacent and (gap := self._find_gap(segment, inst)) is not None:
                        yield self._create_repair(inst, index, [*adjacent, segment], gap)
            elif self._can_satisfy_ids(inst, role) and (adjacent or self._can_explain_id_errors(inst)):
                yield self._create_repair(inst, index, adjacent, None)
        if is_misplaced_boundary and (repair := self._find_local_repair(inst, index, own_segment)):
            yield repair

    def _find_local_repair(self, inst: Instruction, index: int, own_segment: range) -> Repair | None:
        """Try to move `inst` into a neighboring segment, which repairs two swapped lines."""
        instruction_count = len(self._instructions)
        extended = self._get_segment(max(own_segment.start, 0), min(own_segment.stop, instruction_count))
        for gap in dict.fromkeys([*own_segment[:2], *own_segment[-2:], own_segment.stop, index - 1, index + 2]):
            is_move = gap not in (index, index + 1) and 0 <= gap <= instruction_count
            if is_move and self._is_valid(extended, inst, gap):
                repaired = [segment for segment in self._invalid_segments if segment.start in extended[:-1]]
                return self._create_repair(inst, index, repaired, gap)
        return None

    def _find_gap(self, segment: range, inst: Instruction) -> int | None:
        positions = dict.fromkeys([segment[-1], *segment[1:][:MAX_GAP_COUNT], *segment[1:][-MAX_GAP_COUNT:]])
        return next((index for index in positions if self._is_valid(segment, inst, index)), None)

    def _can_explain_id_errors(self, inst: Instruction) -> bool:
        """Return whether moving `inst` is the likely fix for the unavailable ids that it defines or uses.

        It is not if a layout error already explains them, or if a later use in the same function may lack an OpPhi.
        """
        late_definitions = filter(None, map(_find_late_definition, self._by_instruction.get(inst, [])))
        users = [*map(get_instruction, self._by_definition.get(inst, []))]
        involved = chain.from_iterable(
            self._by_instruction.get(other, []) for other in (inst, *late_definitions, *users)
        )
        if any(diagnostic.code is LAYOUT_ORDER for diagnostic in involved):
            return False
        return inst in self._by_instruction or any(user < inst or user.function is not inst.function for user in users)

    def _can_satisfy_ids(self, inst: Instruction, role: Role | Section) -> bool:
        """Return whether a position exists after the definitions of the operands of `inst` and before its uses."""
        id_indexes = get_backward_references(inst) if not inst.template.is_malformed else range(len(inst.ids))
        operands = [inst.ids[id_index] for id_index in id_indexes if inst.ids[id_index] is not inst.result]
        definitions = [symbol.definition for symbol in operands if symbol.definition]
        if not inst.template.is_malformed and any(inst.ids[id_index] is inst.result for id_index in id_indexes):
            return False
        users = [user for user in inst.result.occurrences if user is not inst] if inst.result else []
        last = max(definitions, default=None)
        if last and any(not last < user and _needs_definition(user, inst.result) for user in users):
            return False
        local_definitions = [
            definition for definition in definitions if definition.function and definition.op != Op.Function
        ]
        if isinstance(role, Section):
            return not local_definitions
        if role not in _FUNCTION_ONLY_ROLES:
            return True
        users = [user for user in users if user.function]
        return len({other.function for other in (*local_definitions, *users)}) <= 1

    def _create_repair(self, inst: Instruction, index: int, segments: list[range], gap: int | None) -> Repair:
        role = get_role(inst)
        explained = [*self._by_instruction.get(inst, []), *self._by_definition.get(inst, [])]
        vicinity = [self._get_segment(index, index + 1), *segments] if gap is not None else segments
        neighbors: list[Instruction] = []
        for segment in vicinity:
            neighbors += self._instructions[max(segment.start, 0) : segment.stop]
        for neighbor in neighbors:
            explained += [
                symptom for symptom in self._by_instruction.get(neighbor, []) if symptom.code.name in ORDER_CODES
            ]
        if segments and role in _CFG_ROLES:
            explained += self._find_cfg_symptoms(inst, role, neighbors)
        if role is Role.PARAMETER:
            explained += self._find_parameter_symptoms(inst)
        distinct = {id(symptom): symptom for symptom in explained}
        explained = sorted(distinct.values(), key=lambda symptom: symptom.span.sort_key)
        has_own_error = inst in self._by_instruction
        distance = 0 if gap is None else abs(gap - index)
        score = 0 if gap is None else self._score_move(inst, index, gap)
        return Repair(inst, explained, bool(segments), gap, (len(explained), score, has_own_error, -distance, index))

    def _find_cfg_symptoms(
        self, inst: Instruction, role: Role | Section, neighbors: list[Instruction]
    ) -> list[UnresolvedDiagnostic]:
        """Return the errors that the misplaced control-flow instruction `inst` causes in the affected functions."""
        functions = {other.function for other in (*neighbors, *_find_label_definitions(inst.ids))}
        moves_function_boundary = role in (Role.FUNCTION, Role.FUNCTION_END) or (
            inst.function is not None and inst.function.header is inst
        )
        if not moves_function_boundary:
            return [
                symptom
                for symptom in self._symptoms
                if symptom.code.name in _CFG_CODES and get_instruction(symptom).function in functions
            ]
        first, last = min(neighbors), max(neighbors)
        if role is Role.FUNCTION_END:
            # A premature OpFunctionEnd leaves the rest of its function at module level.
            last = max(last, self._instructions[self._find_next(self._module.source.get_index(inst), [Op.Function])])
        functions.discard(None)
        gap_neighbors = set(self._iter_gap_neighbors())
        diagnostics: list[UnresolvedDiagnostic] = []
        for definition, symptoms in self._by_definition.items():
            if first < definition < last:
                diagnostics += symptoms
        for other, symptoms in self._by_instruction.items():
            is_between = first < other < last
            if is_between and other not in gap_neighbors:
                diagnostics += symptoms
            elif is_between or other.function in functions:
                diagnostics += [symptom for symptom in symptoms if symptom.code.name not in ORDER_CODES]
        return [diagnostic for diagnostic in diagnostics if diagnostic.code is not FORWARD_REFERENCE]

    def _find_parameter_symptoms(self, parameter: Instruction) -> list[UnresolvedDiagnostic]:
        """Return the errors on the parameters of the function that uses `parameter`, whose positions have shifted."""
        functions = {user.function for user in parameter.result.occurrences} if parameter.result else set()
        others = [other for other in self._by_instruction if other.op == parameter.op and other.function in functions]
        return [symptom for other in others for symptom in self._by_instruction[other]]

    def _score_move(self, inst: Instruction, index: int, gap: int) -> int:
        """Return the plausibility of moving `inst` from `index` to `gap`, to break ties between repairs.

        The base score is the change in the number of branches to the next block, which compilers mostly emit.
        """
        instructions = self._instructions
        before, after = instructions[gap - 1 : gap], instructions[gap : gap + 1]
        old_before, old_after = instructions[index - 1 : index], instructions[index + 1 : index + 2]
        score = _count_fallthroughs([*before, inst, *after]) + _count_fallthroughs([*old_before, *old_after])
        score -= _count_fallthroughs([*old_before, inst, *old_after]) + _count_fallthroughs([*before, *after])
        function = before[0].function if before else None
        if inst.op == Op.Function:
            if after and after[0].op == Op.FunctionEnd:
                score -= _EMPTY_FUNCTION_PENALTY
        elif function and _is_linked_outside(inst, function):
            score -= _WRONG_FUNCTION_PENALTY
        return score


def _is_linked_outside(inst: Instruction, function: Function) -> bool:
    """Return whether a definition or a user of the ids of `inst` is in a block outside `function`."""
    linked = [symbol.definition for symbol in inst.ids]
    if inst.result:
        linked += inst.result.occurrences
    return any(
        other and other is not inst and other.block and other.op != Op.Function and other.function is not function
        for other in linked
    )


def _count_fallthroughs(instructions: list[Instruction]) -> int:
    return sum(right.op == Op.Label and right.result in left.ids for left, right in pairwise(instructions))


def _exclude_instruction(instructions: list[Instruction], excluded: Instruction | None) -> list[Instruction]:
    return [inst for inst in instructions if inst is not excluded]


def _find_label_definitions(symbols: Iterable[Symbol]) -> list[Instruction]:
    return [symbol.definition for symbol in symbols if symbol.definition and symbol.definition.op == Op.Label]


def _needs_definition(user: Instruction, symbol: Symbol | None) -> bool:
    return user.template.is_malformed or any(user.ids[id_index] is symbol for id_index in get_backward_references(user))
