"""Change notifications and dependency tracking.

A *subject* is the instruction, symbol, function or opcode that changed. A *dependent* is a cached result, such as a
rule's diagnostics, and its *dependencies* are the kinds and subjects that it read.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import Any, Final


class ChangeKind:
    """The kinds of change. The docstring of each describes its subjects."""

    INSTRUCTION: Final = "instruction"
    """Instructions that were added or moved, whose function's CFG changed, or with an id whose IdInfo changed."""
    REMOVED: Final = "removed"
    """Instructions that were removed."""
    NEIGHBORS: Final = "neighbors"
    """Instructions adjacent to an insertion or a removal."""
    DEFINITION: Final = "definition"
    """Symbols that gained or lost a definition, or whose IdInfo changed."""
    OCCURRENCES: Final = "occurrences"
    """Symbols that gained or lost a user, or whose user changed its function, or gained or lost a block."""
    ANNOTATIONS: Final = "annotations"
    """Symbols whose names, decorations, entry points, execution modes or forward pointers changed."""
    OPCODE: Final = "opcode"
    """Opcodes of the instructions that were added or removed."""
    CFG: Final = "cfg"
    """Functions whose control-flow graph changed."""
    REFERENCES: Final = "references"
    """Functions whose set of callees and module-scope variables changed."""
    REFERRERS: Final = "referrers"
    """Functions and module-scope variables, as symbols, that a different set of functions refers to."""
    REACHABILITY: Final = "reachability"
    """Functions that a different set of entry points reaches."""
    CALL_TREE: Final = "call tree"
    """CallGroups that were added or removed, and their entry points."""
    BUILT_IN: Final = "built-in"
    """Keys of the BuiltInIndex that gained or lost an OpDecorate."""
    FEATURE: Final = "feature"
    """Capabilities and extensions that became declared or undeclared."""
    MODULE: Final = "module"
    """One of the constants below."""


SECTIONS = "sections"
MEMORY_MODEL = "memory model"
"""The addressing model or the memory model."""
FEATURE_COMPLETENESS = "feature completeness"
"""`ModuleFeatures.is_incomplete`."""
UNDEFINED_IDS = "undefined ids"
SETTINGS = "settings"
PARENTS = "parents"
"""An existing instruction moved to another function, or out of any function."""

Changes = defaultdict[str, set[Any]]
"""The changed subjects, by ChangeKind."""

Dependency = tuple[str, Hashable]
"""A ChangeKind and a subject."""


class DependencyIndex[Dependent: Hashable]:
    """Records the dependencies of each dependent, and finds the dependents that a set of changes invalidates."""

    def __init__(self) -> None:
        self.dependencies: dict[Dependent, tuple[Dependency, ...]] = {}
        self._dependents_by_kind: defaultdict[str, dict[Hashable, set[Dependent]]] = defaultdict(dict)

    def set_dependencies(self, dependent: Dependent, dependencies: Iterable[Dependency]) -> None:
        """Replace the recorded dependencies of `dependent`."""
        if dependent in self.dependencies:
            self.remove_dependent(dependent)
        recorded = self.dependencies[dependent] = tuple(dependencies)
        for kind, subject in recorded:
            subjects = self._dependents_by_kind[kind]
            if dependents := subjects.get(subject):
                dependents.add(dependent)
            else:
                subjects[subject] = {dependent}

    def remove_dependent(self, dependent: Dependent) -> None:
        for kind, subject in self.dependencies.pop(dependent, ()):
            subjects = self._dependents_by_kind[kind]
            if dependents := subjects.get(subject):
                dependents.discard(dependent)
                if not dependents:
                    del subjects[subject]

    def remove_dependents(self, dependents: set[Any]) -> None:
        for dependent in self.dependencies.keys() & dependents:
            self.remove_dependent(dependent)

    def find_invalidated(self, changes: Changes) -> set[Dependent]:
        """Return the dependents of any subject in `changes`. Removing an instruction also counts as changing it."""
        invalidated: set[Dependent] = set()
        for kind, changed in changes.items():
            subjects = self._dependents_by_kind[ChangeKind.INSTRUCTION if kind == ChangeKind.REMOVED else kind]
            for subject in subjects.keys() & changed:
                invalidated |= subjects[subject]
        return invalidated
