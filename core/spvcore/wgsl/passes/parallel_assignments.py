"""Turns each ParallelAssignment into a sequence of assignments in which every variable is read before it is written."""

from collections import Counter
from collections.abc import Iterator
from operator import attrgetter

from ..ast.constructors import make_identifier
from ..ast.expressions import Local, Storage, collect_locals
from ..ast.statements import Assignment, FunctionBody, ParallelAssignment, Statement, iter_blocks


def sequence_parallel_assignments(function: FunctionBody) -> None:
    for block in iter_blocks(function.statements):
        if ParallelAssignment in map(type, block):
            sequenced: list[Statement] = []
            for statement in block:
                if type(statement) is ParallelAssignment:
                    sequenced += _sequence_assignments(statement.assignments, function)
                else:
                    sequenced.append(statement)
            block[:] = sequenced


def _sequence_assignments(assignments: list[Assignment], function: FunctionBody) -> Iterator[Assignment]:
    pending = {one.local: one for one in assignments if one.local and one.value != one.target}
    reads = {
        target: sorted((pending.keys() & collect_locals(assignment.value)) - {target}, key=attrgetter("name"))
        for target, assignment in pending.items()
    }
    reader_counts = Counter(local for read in reads.values() for local in read)
    ready = [target for target in reversed(pending) if not reader_counts[target]]
    blocked = [target for target in pending if reader_counts[target]]
    deferred = []
    while pending:
        target = ready.pop() if ready else blocked.pop()
        if (assignment := pending.pop(target, None)) is None:
            continue
        if reader_counts[target]:
            # Each remaining target is read by another assignment, so a temporary breaks the cycle.
            temporary = Local(target.type, Storage.IMMUTABLE, f"{target.name}_next", assignment.sources)
            function.locals.append(temporary)
            saved = make_identifier(temporary, target.type)
            deferred.append(Assignment(assignment.sources, assignment.target, saved))
            assignment = Assignment(assignment.sources, saved, assignment.value)
        yield assignment
        for local in reads[target]:
            reader_counts[local] -= 1
            if local in pending and not reader_counts[local]:
                ready.append(local)
    yield from deferred
