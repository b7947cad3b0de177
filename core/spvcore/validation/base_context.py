"""The part of a rule's context that involves no view: the settings, the features and module-wide counts."""

from collections.abc import Set
from contextlib import AbstractContextManager, suppress
from itertools import repeat

from ..grammar import Version
from ..model import ChangeKind, Module, UnresolvedDiagnostic
from ..model.incremental.changes import SECTIONS
from .queries import QueryCache


class RuleAborted(Exception):
    """Ends a rule that has reported a failure or read an unknown value."""


_SUPPRESS_ABORT = suppress(RuleAborted)


class BaseContext(QueryCache):
    """Also holds what the running rule has read and reported.

    The settings and the memory model are untracked: a change to one reruns every rule.
    """

    def __init__(self, module: Module) -> None:
        super().__init__()
        self.module = module
        """For the views only: direct reads are not recorded, so the rule would not be rerun."""
        self.options = module.settings.options
        self.env = module.settings.env
        self.addressing_model = module.features.addressing_model
        self.memory_model = module.features.memory_model
        self.diagnostics: list[UnresolvedDiagnostic] = []
        self.assumed_version = module.settings.version
        self.has_read_version = False
        self.has_read_id_info = False
        self.feature_reads: set[str] = set()
        """The capabilities and extensions that were tested. Unlike `dependencies`, they do not prevent caching."""
        self.has_read_absent_feature = False

    @property
    def version(self) -> Version:
        """The module's SPIR-V version. It compares with tuples: `context.version >= (1, 4)`."""
        self.has_read_version = True
        return self.assumed_version

    def has_capability(self, *capabilities: str) -> bool:
        """Return whether any of `capabilities` is declared, explicitly or implicitly."""
        return self._has_any(self.module.features.capabilities, capabilities)

    def has_extension(self, *extensions: str) -> bool:
        return self._has_any(self.module.features.extensions, extensions)

    def _has_any(self, declared: frozenset[str], names: tuple[str, ...]) -> bool:
        self.feature_reads.update(names)
        if not declared.isdisjoint(names):
            return True
        self.has_read_absent_feature = True
        return False

    def has_built_in(self, built_in: str) -> bool:
        """Return whether an OpDecorate applies `built_in`. Abort the rule if none does, but one is malformed."""
        self.dependencies.add((ChangeKind.BUILT_IN, built_in))
        if self.module.built_ins.has_decoration(built_in):
            return True
        self.dependencies.add((ChangeKind.BUILT_IN, None))
        if self.module.built_ins.has_decoration(None):
            raise RuleAborted
        return False

    def count_by_opcode(self, *ops: str) -> int:
        self.dependencies.update((ChangeKind.OPCODE, op) for op in ops)
        return self.module.count_by_opcode(*ops)

    def find_repeated_opcodes(self, ops: Set[str]) -> list[str]:
        """Return those of `ops` that several instructions have, in alphabetical order."""
        self.dependencies.update(zip(repeat(ChangeKind.OPCODE), ops))
        return sorted([op for op in self.module.opcodes & ops if self.module.count_by_opcode(op) > 1])

    @property
    def sections(self) -> bytearray:
        """The Section of each instruction."""
        self.dependencies.add((ChangeKind.MODULE, SECTIONS))
        return self.module.sections

    def isolate_failure(self) -> AbstractContextManager[None]:
        """Return a context manager in which RuleAborted ends only the `with` block, and the rule continues."""
        return _SUPPRESS_ABORT
