"""The rule cache: which rules remain to be run for an instruction that resembles one checked before.

A key holds what a rule can read untracked (see `views`). An *exact key* has an instruction's template, its layout state
and the IdInfo of each id. A *coarse key* has only the IdCategory of each id; its entry serves exact keys that are new.

The modules of a batch share their entries, as compilers emit the same instructions for most shaders. An IdInfo belongs
to one module, so shared keys have its *signature*: a number that stands for everything a rule can read from it
untracked. Within a module, distinct IdInfos have distinct signatures, so equal keys also imply that the same operands
have equal types.
"""

from collections import defaultdict
from collections.abc import Hashable
from contextvars import ContextVar
from dataclasses import dataclass
from itertools import count

from ..model import NO_DECORATIONS, UNKNOWN, IdInfo, Module, Type
from .registry import Rule

_MAX_ENTRY_COUNT = 200_000
_SHAREABLE_PARAMETER_TYPES = frozenset({int, str, frozenset})
"""An id belongs to one module, and floats that are equal can differ in sign."""


type RuleCacheKey = tuple[Hashable, ...]


@dataclass(eq=False)
class RuleCacheEntry:
    """The work that remains for an instruction whose cache key has been checked before."""

    rules: tuple[Rule, ...]
    """The rules whose result the key does not determine, and those that reported a diagnostic."""
    backward_references: tuple[int, ...]
    tested_features: frozenset[str]
    """The capabilities and extensions that the rules tested."""


class RuleCache:
    """The entries for one combination of settings and features."""

    def __init__(self) -> None:
        self.entries: dict[RuleCacheKey, RuleCacheEntry] = {}

    def find_entry(self, key: RuleCacheKey) -> RuleCacheEntry | None:
        return self.entries.get(key)

    def add_entry(self, key: RuleCacheKey, entry: RuleCacheEntry) -> None:
        self.entries[key] = entry


type _EntryPool = dict[RuleCacheKey, tuple[RuleCacheEntry, frozenset[str]]]
"""The latest entry for each key, with the features that its module declared."""


class _PooledRuleCache(RuleCache):
    """Also adopts the entries of modules with other features, if the rules tested none of those that differ."""

    def __init__(self, pool: _EntryPool, features: frozenset[str]) -> None:
        super().__init__()
        self._pool = pool
        self._features = features

    def find_entry(self, key: RuleCacheKey) -> RuleCacheEntry | None:
        entry = self.entries.get(key)
        if entry is None and (pooled := self._pool.get(key)):
            candidate, features = pooled
            if candidate.tested_features.isdisjoint(features ^ self._features):
                entry = self.entries[key] = candidate
        return entry

    def add_entry(self, key: RuleCacheKey, entry: RuleCacheEntry) -> None:
        self.entries[key] = entry
        self._pool[key] = entry, self._features


class SharedRuleCache:
    """The rule caches of a batch."""

    def __init__(self) -> None:
        self._caches: dict[Hashable, RuleCache] = {}
        self._pools: defaultdict[Hashable, _EntryPool] = defaultdict(dict)
        self._numbers = count()
        self._signatures: defaultdict[Hashable, int] = defaultdict(self._numbers.__next__)

    def get_cache(self, module: Module) -> RuleCache:
        """Return the cache of the modules that have the settings and features of `module`."""
        settings, features = module.settings, module.features
        if len(self._signatures) + sum([len(cache.entries) for cache in self._caches.values()]) > _MAX_ENTRY_COUNT:
            self._caches.clear()
            self._pools.clear()
            self._signatures.clear()
        if (cache := self._caches.get((settings, features))) is None:
            pool = self._pools[settings, features.addressing_model, features.memory_model]
            cache = self._caches[settings, features] = _PooledRuleCache(
                pool, features.capabilities | features.extensions
            )
        return cache

    def compute_signatures(self, module: Module) -> dict[IdInfo, int]:
        """Return the signature of each IdInfo of `module`, which must be up to date."""
        signatures = {UNKNOWN: -1}
        type_counts: dict[Hashable, int] = {}
        # An IdInfo refers only to earlier definitions, so those have signatures already.
        for inst in module.instructions:
            if inst.result and (info := inst.result.info) not in signatures:
                if info.declared_type is not None and info.type is None:
                    structure = self._describe_type(info.declared_type, signatures)
                    ordinal = type_counts[structure] = type_counts.get(structure, 0) + 1
                    signatures[info] = self._signatures[structure, ordinal]
                else:
                    signatures[info] = self._signatures[self._describe_value(info, signatures)]
        return signatures

    def _describe_type(self, declared_type: Type, signatures: dict[IdInfo, int]) -> Hashable:
        operands = [
            self._get_signature(operand, signatures) if isinstance(operand, (Type, IdInfo)) else operand
            for operand in declared_type.operands
        ]
        if declared_type.decorations is NO_DECORATIONS:
            return declared_type.op, *operands
        decorations = [
            decoration[:3]
            if _SHAREABLE_PARAMETER_TYPES.issuperset(map(type, decoration.parameters))
            else next(self._numbers)
            for decoration in declared_type.decorations
        ]
        return declared_type.op, tuple(operands), tuple(decorations), declared_type.decorations.is_incomplete

    def _describe_value(self, info: IdInfo, signatures: dict[IdInfo, int]) -> Hashable:
        # A function's type determines its return type.
        value_type = info.type if info.declared_type is None else info.declared_type
        type_signature = None if value_type is None else self._get_signature(value_type, signatures)
        return info.op, type_signature, info.value, info.imported_set, info.decoration_names, info.is_global

    def _get_signature(self, operand: Type | IdInfo, signatures: dict[IdInfo, int]) -> int:
        """Return an unused number for a forward pointer, which is equal to a type with another IdInfo."""
        signature = signatures.get(operand.info if isinstance(operand, Type) else operand)
        return next(self._numbers) if signature is None else signature


active_cache: ContextVar[SharedRuleCache | None] = ContextVar("active_cache", default=None)
"""The cache of each validator that is created while it is set. Those record no dependencies: an edit rechecks all."""
