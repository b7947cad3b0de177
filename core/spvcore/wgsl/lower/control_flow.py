"""Lowers structured control flow to statements.

WGSL's `break` leaves only the innermost loop or switch, so a jump through several sets a flag, tested after each.
WGSL has no fallthrough, so cases that fall through to each other share one clause.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import reduce

from ...grammar import Op
from ...model import Block, Instruction, Symbol
from ..analysis.structure import (
    BlockNode,
    CaseNode,
    Exit,
    IfNode,
    JumpNode,
    LoopNode,
    Node,
    RegionNode,
    SwitchNode,
    TerminatorNode,
    get_terminator,
)
from ..analysis.unsupported_instructions import make_unsupported_error
from ..ast.behaviors import has_break, has_return
from ..ast.constructors import make_binary, make_i32, make_literal, make_zero, negate_condition
from ..ast.expressions import Expression
from ..ast.statements import Break, Continue, If, Loop, ShortCircuit, Statement, Switch, SwitchClause
from ..ast.types import BOOL, I32, WgslType
from ..errors import RECOVERABLE_ERRORS
from ..memory.emitter import Emitter
from ..opcodes import KILL_OPS
from .discard import lower_kill
from .instructions import lower_instruction
from .loads import make_provably_uniform
from .phis import collect_phis, emit_phi_assignments
from .short_circuits import ShortCircuitPattern, match_short_circuit
from .switch_selectors import legalize_switch

_MAX_DISJUNCTION_LENGTH = 16
_TRUE, _FALSE = make_literal(True, BOOL), make_literal(False, BOOL)


@dataclass
class _BreakTarget:
    """A loop or switch that is being lowered."""

    exit: Exit | None
    loop: LoopNode | None = None
    flags: dict[Exit, Expression] = field(default_factory=dict)
    """The flag of each outer exit that is reached through it."""


def lower_terminator(emitter: Emitter, terminator: Instruction) -> None:
    """For a terminator that has no target."""
    emitter.begin_instruction(terminator)
    try:
        if terminator.op in KILL_OPS:
            lower_kill(emitter)
        elif terminator.op in (Op.Return, Op.ReturnValue):
            emitter.emit_return(*map(emitter.get_operand, terminator.operands))
        elif terminator.op != Op.Unreachable:
            raise make_unsupported_error(emitter.database, terminator)
    except RECOVERABLE_ERRORS as failure:
        emitter.report_untranslated(failure)


def get_operand_or_zero(emitter: Emitter, operand: Symbol, type: WgslType) -> Expression:
    """Return a zero of `type` in place of an untranslated condition or selector, to keep the control flow around it."""
    try:
        return emitter.get_operand(operand)
    except RECOVERABLE_ERRORS as failure:
        emitter.report_untranslated(failure)
        return make_zero(type)


class ControlFlowLowering:
    def __init__(self, emitter: Emitter, body: Sequence[Instruction]) -> None:
        self._emitter = emitter
        self._phis = collect_phis(emitter.database, body)
        self._assigned_edges: set[tuple[Block, Block]] = set()
        self._break_targets: list[_BreakTarget] = []

    def lower_nodes(self, nodes: Sequence[Node]) -> None:
        emitter, pattern = self._emitter, None
        for index, node in enumerate(nodes):
            match node:
                case BlockNode():
                    next_node = nodes[index + 1] if index + 1 < len(nodes) else None
                    if node.block.terminator in emitter.unproven_uniform_values:
                        next_node = None
                    pattern = next_node and match_short_circuit(emitter.database, next_node, self._phis)
                    skipped = pattern and pattern.negation
                    for inst in node.instructions:
                        if inst is not skipped:
                            lower_instruction(emitter, inst)
                case JumpNode():
                    self._assign_phis(node.source, node.target)
                    if node.exit:
                        emitter.begin_instruction(get_terminator(node.source))
                        self._emit_jump(node.exit)
                case IfNode() if pattern:
                    self._lower_short_circuit(node.block, pattern)
                case IfNode():
                    self._lower_if(node)
                case TerminatorNode():
                    lower_terminator(emitter, node.terminator)
                case LoopNode():
                    self._lower_loop(node)
                case SwitchNode():
                    self._lower_switch(node)
                case RegionNode():
                    self._lower_region(node)

    def _lower_block(self, nodes: Sequence[Node]) -> list[Statement]:
        with self._emitter.enter_block() as block:
            self.lower_nodes(nodes)
        return block

    def _assign_phis(self, source: Block, target: Block) -> None:
        if target in self._phis and (source, target) not in self._assigned_edges:
            self._assigned_edges.add((source, target))
            emit_phi_assignments(self._emitter, self._phis[target], source)

    def _assign_phis_early(self, header: Block, branch: Sequence[Node]) -> None:
        """Nothing reads a block's phis on the way from its dominator, so an empty `branch` can assign them before."""
        match branch:
            case [JumpNode(target=target, exit=None)] if target.dominator is header:
                self._assign_phis(header, target)

    def _begin_construct(self, header: Block, type: WgslType) -> Expression:
        """Return the condition or selector of `header`."""
        emitter, terminator = self._emitter, get_terminator(header)
        emitter.begin_instruction(terminator)
        emitter.sources += [header.merge] if header.merge else []
        value = get_operand_or_zero(emitter, terminator.ids[0], type)
        return make_provably_uniform(emitter, value) if terminator in emitter.unproven_uniform_values else value

    # Selections.

    def _lower_if(self, node: IfNode) -> None:
        self._assign_phis_early(node.block, node.then)
        self._assign_phis_early(node.block, node.otherwise)
        condition, sources = self._begin_construct(node.block, BOOL), self._emitter.sources
        then, otherwise = self._lower_block(node.then), self._lower_block(node.otherwise)
        self._emitter.emit_statement(If(sources, condition, then, otherwise))

    def _lower_short_circuit(self, header: Block, pattern: ShortCircuitPattern) -> None:
        emitter, phi = self._emitter, pattern.phi
        assert phi.result
        emitter.begin_instruction(phi)
        emitter.sources += filter(None, [header.merge, header.terminator, pattern.negation])
        left, sources = get_operand_or_zero(emitter, pattern.left, BOOL), emitter.sources
        result = emitter.create_value(phi.result, BOOL)
        with emitter.enter_block() as body:
            self.lower_nodes(pattern.nodes)
            emitter.begin_instruction(phi)
            right = get_operand_or_zero(emitter, pattern.right, BOOL)
        emitter.emit_statement(ShortCircuit(sources, result, pattern.operator, left, body, right))
        emitter.bind_id(phi.result, result)

    def _lower_switch(self, node: SwitchNode) -> None:
        emitter, header = self._emitter, node.block
        for chain in node.chains:
            for case in chain:
                if len(chain) > 1:
                    self._assign_phis(header, case.target)
                self._assign_phis_early(header, case.body)
        node, selector = legalize_switch(emitter, node, self._begin_construct(header, I32))
        if any(len(chain) > 1 for chain in node.chains):
            # A case tests the selector again, after earlier cases may have changed a variable that holds it.
            selector = emitter.spill_to_let(selector, "selector")
        switch = Switch(emitter.sources, selector, [])
        with self._enter_break_target(_BreakTarget(node.exit), switch):
            for chain in node.chains:
                with emitter.enter_block() as body:
                    self._lower_fallthrough_chain(chain, selector)
                is_default = any(case.is_default for case in chain)
                literals = [] if is_default else [literal for case in chain for literal in case.literals]
                switch.clauses.append(SwitchClause([_make_case_value(one, selector) for one in literals], body))

    def _lower_fallthrough_chain(self, chain: list[CaseNode], selector: Expression) -> None:
        """Each case but the last runs if it is selected, or if an earlier one has run."""
        emitter = self._emitter
        has_entered = emitter.create_variable("falling", BOOL, _FALSE) if len(chain) > 2 else None
        for index, case in enumerate(chain[:-1]):
            emitter.begin_instruction(case.target.label)
            sources = emitter.sources
            if case.is_default:
                later_literals = [literal for later in chain[index + 1 :] for literal in later.literals]
                condition = negate_condition(_build_selector_test(selector, later_literals))
            else:
                condition = _build_selector_test(selector, case.literals)
            with emitter.enter_block() as then:
                if has_entered and index < len(chain) - 2:
                    emitter.emit_assignment(has_entered, _TRUE)
                self.lower_nodes(case.body)
            if has_entered and index > 0:
                condition = _make_disjunction([has_entered, condition])
            emitter.emit_statement(If(sources, condition, then))
        self.lower_nodes(chain[-1].body)

    # Loops and jumps.

    def _lower_loop(self, node: LoopNode) -> None:
        loop = Loop([node.header.label, *filter(None, [node.header.merge])], [])
        with self._enter_break_target(_BreakTarget(node.exit, node), loop):
            loop.body = self._lower_block(node.body)
            if not has_break(loop.body) and not has_return(loop.body):
                # WGSL rejects a loop that has no exit.
                loop.body.append(If(loop.sources, _FALSE, [Break(loop.sources)]))
            loop.continuing = self._lower_block(node.continuing)

    def _lower_region(self, node: RegionNode) -> None:
        switch = Switch([node.exit.target.label], make_i32(0), [])
        with self._enter_break_target(_BreakTarget(node.exit), switch):
            switch.clauses.append(SwitchClause([], self._lower_block(node.body)))

    @contextmanager
    def _enter_break_target(self, target: _BreakTarget, statement: Statement) -> Iterator[None]:
        """On leaving, emit `statement`, and then the jumps that continue through it."""
        emitter = self._emitter
        self._break_targets.append(target)
        yield
        self._break_targets.pop()
        emitter.emit_statement(statement)
        for exit, flag in target.flags.items():
            emitter.begin_instruction(exit.target.label)
            with emitter.enter_block() as then:
                self._emit_jump(exit)
            emitter.emit_statement(If(emitter.sources, flag, then))

    def _emit_jump(self, exit: Exit) -> None:
        emitter, innermost = self._emitter, self._break_targets[-1]
        loop = next((target.loop for target in reversed(self._break_targets) if target.loop), None)
        if loop and exit is loop.continue_exit:
            emitter.emit_statement(Continue(emitter.sources))
            return
        if exit is not innermost.exit:
            if exit not in innermost.flags:
                # It has an explicit initializer, as Dawn may not zero a variable on each iteration of a loop.
                innermost.flags[exit] = emitter.create_variable("leaving", BOOL, _FALSE)
            emitter.emit_assignment(innermost.flags[exit], _TRUE)
        emitter.emit_statement(Break(emitter.sources))


def _make_case_value(literal: int, selector: Expression) -> Expression:
    return make_literal(selector.type.scalar.wrap_integer(literal), selector.type)


def _build_selector_test(selector: Expression, literals: Sequence[int]) -> Expression:
    return _make_disjunction([make_binary("==", BOOL, selector, _make_case_value(one, selector)) for one in literals])


def _make_disjunction(conditions: Sequence[Expression]) -> Expression:
    """A long list is grouped in halves, as compilers limit the depth of an expression."""
    if len(conditions) > _MAX_DISJUNCTION_LENGTH:
        middle = len(conditions) // 2
        conditions = [_make_disjunction(conditions[:middle]), _make_disjunction(conditions[middle:])]
    return reduce(lambda left, right: make_binary("||", BOOL, left, right), conditions or [_FALSE])
