"""Statement nodes. Unlike expressions they are mutable, compare by identity, and are rewritten in place by `passes`.

Terms:
    block: a list of statements between two braces.
    sources: the SPIR-V instructions that a statement translates, for the source map.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

from ...model import Instruction
from .expressions import Expression, Identifier, Local

type Sources = Sequence[Instruction]


@dataclass(slots=True, eq=False)
class Statement:
    has_blocks: ClassVar[bool] = False
    sources: Sources

    @property
    def expressions(self) -> Sequence[Expression]:
        """The expressions that it evaluates itself, without those in its `blocks`."""
        return ()

    @property
    def blocks(self) -> Sequence[list[Statement]]:
        return ()


@dataclass(slots=True, eq=False)
class Break(Statement):
    pass


@dataclass(slots=True, eq=False)
class Continue(Statement):
    pass


@dataclass(slots=True, eq=False)
class Discard(Statement):
    pass


@dataclass(slots=True, eq=False)
class Untranslated(Statement):
    """Marks an instruction that a partial translation leaves out. It is printed as a comment."""

    message: str


@dataclass(slots=True, eq=False)
class CallStatement(Statement):
    call: Expression

    @property
    def expressions(self) -> Sequence[Expression]:
        return (self.call,)


@dataclass(slots=True, eq=False)
class Return(Statement):
    value: Expression | None

    @property
    def expressions(self) -> Sequence[Expression]:
        return (self.value,) if self.value else ()


@dataclass(slots=True, eq=False)
class Assignment(Statement):
    """Also defines a value local, until `place_declarations` turns that into a LocalDeclaration."""

    target: Expression
    value: Expression

    @property
    def expressions(self) -> Sequence[Expression]:
        return self.value, self.target

    @property
    def local(self) -> Local | None:
        """The local that it assigns as a whole."""
        target = self.target
        return target.symbol if type(target) is Identifier and type(target.symbol) is Local else None


@dataclass(slots=True, eq=False)
class LocalDeclaration(Statement):
    local: Local
    initializer: Expression | None
    is_mutable: bool
    """`var` rather than `let`."""

    @property
    def expressions(self) -> Sequence[Expression]:
        return (self.initializer,) if self.initializer else ()


@dataclass(slots=True, eq=False)
class If(Statement):
    has_blocks = True
    condition: Expression
    then: list[Statement]
    otherwise: list[Statement] = field(default_factory=list)

    @property
    def expressions(self) -> Sequence[Expression]:
        return (self.condition,)

    @property
    def blocks(self) -> Sequence[list[Statement]]:
        return self.then, self.otherwise

    @property
    def else_if(self) -> If | None:
        only = self.otherwise[0] if len(self.otherwise) == 1 else None
        return only if isinstance(only, If) else None


class SwitchClause(NamedTuple):
    selectors: Sequence[Expression]
    """Empty for the `default` clause."""
    body: list[Statement]


@dataclass(slots=True, eq=False)
class Switch(Statement):
    has_blocks = True
    selector: Expression
    clauses: list[SwitchClause]

    @property
    def expressions(self) -> Sequence[Expression]:
        return (self.selector,)

    @property
    def blocks(self) -> Sequence[list[Statement]]:
        return [clause.body for clause in self.clauses]


@dataclass(slots=True, eq=False)
class Loop(Statement):
    """With a `condition` it is a `while` loop, and with an `update` too a `for` loop.

    The header is set by `recover_loop_headers`, or by a lowering if it refers only to its own counter.
    """

    has_blocks = True
    body: list[Statement]
    continuing: list[Statement] = field(default_factory=list)
    initializer: LocalDeclaration | None = None
    condition: Expression | None = None
    update: Assignment | None = None

    @property
    def blocks(self) -> Sequence[list[Statement]]:
        return self.body, self.continuing


# These two are not WGSL: lowering emits them, and a pass replaces them.


@dataclass(slots=True, eq=False)
class ParallelAssignment(Statement):
    """Evaluates the values of all `assignments` before writing any target, as the phis of a SPIR-V block do."""

    assignments: list[Assignment]

    @property
    def expressions(self) -> Sequence[Expression]:
        return [expression for assignment in self.assignments for expression in assignment.expressions]


@dataclass(slots=True, eq=False)
class ShortCircuit(Statement):
    """Defines `result` as `left && right` or `left || right`, where `body` runs just before `right` is evaluated."""

    has_blocks = True
    result: Identifier
    operator: str
    left: Expression
    body: list[Statement]
    right: Expression

    @property
    def expressions(self) -> Sequence[Expression]:
        return self.left, self.right

    @property
    def blocks(self) -> Sequence[list[Statement]]:
        return (self.body,)


@dataclass(slots=True, eq=False)
class FunctionBody:
    """The unit that passes work on."""

    statements: list[Statement] = field(default_factory=list)
    locals: list[Local] = field(default_factory=list)
    """In order of creation, parameters included."""
    live_out: set[Local] = field(default_factory=set)
    """Value locals that also have uses outside `statements`, when those are only an excerpt of a function."""
    is_excerpt: bool = False
    is_entry_point: bool = False


def iter_blocks(block: list[Statement]) -> Iterator[list[Statement]]:
    """Yield `block` and every block nested in it, outer blocks first. The caller may rewrite each in place."""
    worklist = [block]
    for current in worklist:
        yield current
        for statement in current:
            if statement.has_blocks:
                worklist += statement.blocks
