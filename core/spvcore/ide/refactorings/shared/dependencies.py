"""Computes a backward slice: the instructions that one instruction, the *criterion*, depends on.

The dependencies are through operands, memory, control flow and calls. Control dependence follows the structured
constructs: a header's terminator is live if anything in its construct is, and then so is every branch that leaves it.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from ....grammar import Op
from ....model import (
    CONSTANT_OPS,
    Block,
    ControlFlowGraph,
    Function,
    Instruction,
    Module,
    get_entry_function,
    get_function,
)
from ....model.call_graph import ENTRY_POINT_OPS
from ....model.sections import BRANCH_OPS, TERMINATOR_OPS
from ....support.graphs import compute_postorder
from ....support.steps import Steps, filter_in_steps, map_in_steps
from ....validation.checks.execution_modes import WORKGROUP_MODELS
from .control_flow import get_complete_cfg, get_terminator, is_loop_header
from .effects import DEBUG_OPS, is_annotation, iter_users
from .memory import MemoryIndex

_BARRIER_OPS = (Op.ControlBarrier, Op.MemoryBarrier, Op.BeginInvocationInterlockEXT, Op.EndInvocationInterlockEXT)
_DISCARD_OPS = (
    Op.Kill,
    Op.TerminateInvocation,
    Op.DemoteToHelperInvocation,
    Op.IgnoreIntersectionKHR,
    Op.TerminateRayKHR,
)
_EXECUTION_MODE_OPS = (Op.ExecutionMode, Op.ExecutionModeId)
_INVOCATION_STORAGE_CLASSES = ("Function", "Private")
_MAX_TAIL_LENGTH = 32


class BackwardSlice:
    """`compute_slice` needs every function of the module to have a well-formed CFG."""

    def __init__(self, module: Module, criterion: Instruction) -> None:
        assert criterion.function
        self._module = module
        self.live: set[Instruction] = set()
        self.live_functions: set[Function] = set()
        self._worklist: list[Instruction] = []
        self._required_functions: set[Function] = set()
        self._branches_by_header: defaultdict[Block | None, list[Instruction]] = defaultdict(list)
        self._criterion = criterion
        self._reaching = reaching = module.call_graph.get_entry_points(criterion.function)
        groups = {id(other): other for inst in reaching for other in module.call_graph.get_groups(inst)}
        functions = {function for other in groups.values() for function in other.functions}
        self._functions = functions or {inst.function for inst in module.find_by_opcode(Op.Function) if inst.function}
        self._call_path = self._find_only_call_path(criterion) if reaching else []
        self.entry_function = self._call_path[-1].function if self._call_path else None
        """The function whose code after the criterion, returns included, is dead. None if that code can run first."""

    def is_known_to_omit_code(self) -> bool:
        """Whether an entry point or a store is evidently outside the slice. This does not compute the slice."""
        if 0 < len(self._reaching) < self._module.count_by_opcode(*ENTRY_POINT_OPS):
            return True
        return any(_precedes_store(self._module, site) for site in self._call_path)

    def compute_slice(self) -> Steps[None]:
        """Set `live` and `live_functions`."""
        module, criterion, reaching = self._module, self._criterion, self._reaching
        entry_points = module.find_by_opcode(*ENTRY_POINT_OPS)
        self._later = {
            inst
            for site in self._call_path
            for inst in self._find_later_instructions(site)
            if inst.function is self.entry_function or inst.op not in TERMINATOR_OPS
        }
        if self.entry_function:
            self._functions = set(compute_postorder(self.entry_function, self._find_earlier_callees))
        executed = yield from filter_in_steps(self._can_affect_criterion, module.instructions)
        self._memory = MemoryIndex(module)
        yield from map_in_steps(self._memory.add_writes, executed)
        self._barriers = [inst for inst in executed if inst.op in _BARRIER_OPS]

        # A module needs an entry point, even if none reaches the criterion.
        self._mark_live(reaching or entry_points)
        self._mark_live((yield from filter_in_steps(_is_module_root, module.instructions)))
        models = {inst.operands[0] for inst in reaching if inst.op == Op.EntryPoint}
        if not models or not models.isdisjoint((*WORKGROUP_MODELS, "Kernel")):
            self._mark_live(inst for inst in module.find_by_opcode(*CONSTANT_OPS) if _is_workgroup_size(inst))
        self._mark_effects([criterion, *(inst for inst in executed if inst.op in _DISCARD_OPS)])
        while self._worklist:
            self._mark_dependencies(self._worklist.pop())
            yield

    def _find_only_call_path(self, criterion: Instruction) -> list[Instruction]:
        """Return `criterion` and the calls that lead to it, innermost first, or none if its function can run twice."""
        path = [criterion]
        while (function := path[-1].function) and (calls := [*self._iter_calls(function)]):
            call, *others = calls
            if others or call.block is None or not get_complete_cfg(self._module, call.function):
                return []
            if not call.block.is_reachable or _is_in_cycle(call.block):
                return []
            path.append(call)
        return path

    def _find_later_instructions(self, criterion: Instruction) -> set[Instruction]:
        """Return the instructions of the criterion's function from which no path leads to it."""
        block, function = criterion.block, criterion.function
        assert block
        assert function
        body = self._module.get_body(function)
        earlier = set(compute_postorder(block, lambda other: other.predecessors))
        is_in_loop = _is_in_cycle(block)
        # An early exit decides whether the criterion runs, although no path leads from it to the criterion.
        cfg = self._module.get_cfg(function)
        deciding: set[Block] = set()
        for other in cfg.constructs.dominators:
            header = _get_enclosing_header(cfg, other)
            if header in deciding or (header in earlier and (header is not block or is_in_loop)):
                deciding.add(other)
        return {
            inst
            for inst in body
            if inst.block
            and (inst.block not in earlier or (inst.block is block and not is_in_loop and criterion < inst))
            and not (inst.block in deciding and (inst is inst.block.terminator or inst.op in _DISCARD_OPS))
            # Another invocation can run a later atomic first.
            and not inst.op.startswith("OpAtomic")
        }

    def _find_earlier_callees(self, function: Function) -> Iterator[Function]:
        calls = (inst for inst in self._module.get_body(function) if inst.op == Op.FunctionCall)
        return filter(None, (get_function(call.operands[0]) for call in calls if self._can_affect_criterion(call)))

    def _can_affect_criterion(self, inst: Instruction) -> bool:
        if inst.block is None or inst.function not in self._functions or inst in self._later:
            return False
        return inst.block.is_reachable

    def _iter_calls(self, function: Function) -> Iterator[Instruction]:
        users = iter_users(function.header.result) if function.header.result else ()
        return (inst for inst in users if inst.op == Op.FunctionCall and inst.function in self._functions)

    def _mark_live(self, instructions: Iterable[Instruction | None]) -> None:
        for inst in instructions:
            if inst and inst not in self.live:
                self.live.add(inst)
                self._worklist.append(inst)

    def _mark_effects(self, instructions: Iterable[Instruction]) -> None:
        """Mark `instructions`, and the calls that lead to them."""
        for inst in instructions:
            assert inst.function
            self._mark_live([inst])
            stack = [inst.function]
            while stack:
                if (function := stack.pop()) not in self._required_functions:
                    self._required_functions.add(function)
                    calls = [*filter(self._can_affect_criterion, self._iter_calls(function))]
                    self._mark_live(calls)
                    stack += (call.function for call in calls if call.function)

    def _mark_dependencies(self, inst: Instruction) -> None:
        if inst.op in ENTRY_POINT_OPS:
            if (function := get_entry_function(inst)) and (symbol := function.header.result):
                self._mark_live(
                    [function.header, *(mode for mode in symbol.annotations if mode.op in _EXECUTION_MODE_OPS)]
                )
            return
        if inst.result:
            # OpDecorateId has operands of its own.
            self._mark_live(other for other in inst.result.annotations if other.op == Op.DecorateId)
        if inst.op != Op.Phi:
            self._mark_live(symbol.definition for symbol in inst.ids if symbol.info.op != Op.Label)
        if inst.function is None:
            return
        cfg = self._module.get_cfg(inst.function)
        if inst.function not in self.live_functions:
            self._mark_function(cfg)
        if inst.block and inst.op != Op.Label:
            self._mark_control_dependencies(cfg, inst, inst.block)
            for location in self._memory.iter_reads(inst):
                writers = [*self._memory.pop_writers(location)]
                self._mark_effects(writers)
                if writers and location.storage_class not in _INVOCATION_STORAGE_CLASSES:
                    self._mark_effects(self._barriers)
                    self._barriers = []

    def _mark_function(self, cfg: ControlFlowGraph) -> None:
        self._mark_live(inst for inst in self._module.get_body(cfg.function) if inst.op == Op.FunctionParameter)
        self._mark_live([cfg.function.header, cfg.end])
        self.live_functions.add(cfg.function)
        for block in cfg.blocks:
            terminator, header = get_terminator(block), _get_enclosing_header(cfg, block)
            if not block.is_reachable:
                continue
            if terminator.op not in BRANCH_OPS and terminator.op != Op.Unreachable and terminator not in self._later:
                self._mark_live([terminator])
            elif not block.merge:
                self._branches_by_header[header].append(terminator)
        self._mark_live(self._branches_by_header.pop(None, ()))

    def _mark_control_dependencies(self, cfg: ControlFlowGraph, inst: Instruction, block: Block) -> None:
        if header := _get_enclosing_header(cfg, block):
            self._mark_live([header.terminator])
        if is_loop_header(block):
            self._mark_live([block.terminator])
        if inst.op == Op.Phi:
            self._mark_live([inst.ids[1].definition])
            for value, label in zip(inst.ids[2::2], inst.ids[3::2], strict=False):
                if (parent := cfg.get_block(label)) and parent.is_reachable:
                    self._mark_live([value.definition, parent.terminator])
        elif inst is block.terminator and block.merge:
            exits = (other for target in cfg.constructs.merge_targets[block] for other in target.predecessors)
            self._mark_live([block.merge, *self._branches_by_header[block]])
            self._mark_live(other.terminator for other in exits if other.is_reachable)


def _precedes_store(module: Module, site: Instruction) -> bool:
    """Whether the function of `site` stores after it, just before its last return."""
    assert site.function
    end = module.get_cfg(site.function).end
    index = module.source.get_index(end) if end else 0
    tail = module.instructions[max(0, index - _MAX_TAIL_LENGTH) : index]
    if not tail or tail[-1].op not in (Op.Return, Op.ReturnValue):
        return False
    return any(inst.op == Op.Store and inst.block is tail[-1].block and site < inst for inst in tail)


def _is_in_cycle(block: Block) -> bool:
    return not set(compute_postorder(block, lambda other: other.predecessors)).isdisjoint(block.successors)


def _get_enclosing_header(cfg: ControlFlowGraph, block: Block) -> Block | None:
    construct = cfg.constructs.enclosing.get(block)
    return construct.header if construct else None


def _is_module_root(inst: Instruction) -> bool:
    """Whether `inst` configures the whole module, as a capability does."""
    if inst.function or is_annotation(inst) or inst.op in (*DEBUG_OPS, *ENTRY_POINT_OPS, *_EXECUTION_MODE_OPS):
        return False
    return inst.result is None or inst.op == Op.DecorationGroup


def _is_workgroup_size(inst: Instruction) -> bool:
    return bool(inst.result and inst.result.decorations.get_value("BuiltIn") == "WorkgroupSize")
