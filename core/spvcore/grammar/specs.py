"""The SPIR-V grammar as objects. Table rows are converted on first use, which keeps start-up fast."""

import json
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

_TABLE_DIRECTORY = Path(__file__).with_name("tables")
EMPTY_TABLE: dict[str, list[Any]] = {"kinds": [], "enumerants": [], "instructions": []}


class GrammarError(Exception):
    """A grammar directory is missing, or one of its files is invalid."""


class Version(NamedTuple):
    major: int
    minor: int

    def __str__(self) -> str:
        return f"{self.major}.{self.minor}"


class Requirement(NamedTuple):
    """What enables a feature: any one of `capabilities`, and either the version range or any one of `extensions`."""

    capabilities: tuple[str, ...]
    extensions: tuple[str, ...]
    version: Version | None
    last_version: Version | None


class OperandSpec(NamedTuple):
    kind: OperandKind
    name: str
    quantifier: str = ""
    """Empty for exactly one, "?" for at most one, "*" for any number."""

    @property
    def title(self) -> str:
        """The operand's name in the specification."""
        return self.name or _TITLES_BY_KIND.get(self.kind.name, self.kind.name)


_TITLES_BY_KIND = {
    "IdResultType": "Result Type",
    "IdResult": "Result",
    "StorageClass": "Storage Class",
    "IdRef": "Operand",
}


class _GrammarEntry:
    is_added = False
    """Whether it comes from `--grammar` and is not built in, so that no rule describes it."""

    def __init__(
        self, owner: InstructionSet, names: list[str], operand_rows: list[Any], requirement_row: list[Any]
    ) -> None:
        self.name = names[0]
        self.preferred_name = names[0]
        """The name to disassemble to. It differs from `name` if `--grammar` has renamed a built-in entry."""
        self.spellings = names
        self._owner = owner
        self._operand_rows = operand_rows
        self._requirement_row = requirement_row

    @cached_property
    def operands(self) -> tuple[OperandSpec, ...]:
        return tuple(
            OperandSpec(self._owner.get_kind(kind), name, quantifier) for kind, name, quantifier in self._operand_rows
        )

    @cached_property
    def requirement(self) -> Requirement:
        capabilities, extensions, *versions = self._requirement_row
        first, last = (None if text == "None" else Version(*map(int, text.split("."))) for text in versions)
        canonical = self._owner.get_kind("Capability").by_name
        return Requirement(tuple(canonical[name].name for name in capabilities), tuple(extensions), first, last)

    def __repr__(self) -> str:
        return self.name


class Enumerant(_GrammarEntry):
    """A value of an enumeration or a bit of a mask. Its `operands` follow it in the instruction."""

    def __init__(self, owner: InstructionSet, row: list[Any]) -> None:
        super().__init__(owner, row[1], row[3], row[4])
        self.value: int = row[2]


class InstructionSpec(_GrammarEntry):
    def __init__(self, owner: InstructionSet, row: list[Any]) -> None:
        super().__init__(owner, row[0], row[3], row[4])
        self.opcode: int = row[1]
        self.group: str = row[2]

    @cached_property
    def has_result(self) -> bool:
        return any(operand[0] == "IdResult" for operand in self._operand_rows)

    @cached_property
    def has_result_type(self) -> bool:
        return any(operand[0] == "IdResultType" for operand in self._operand_rows)

    @cached_property
    def result_word_index(self) -> int:
        """The index of the result id among the words of an instruction, or 0 if there is none."""
        return (2 if self.has_result_type else 1) if self.has_result else 0

    @cached_property
    def declares_type(self) -> bool:
        return self.name.startswith("OpType") and self.has_result


class OperandKind:
    def __init__(self, owner: InstructionSet, name: str, category: str) -> None:
        self.name = name
        self.category = category
        self.is_id = category == "Id"
        self.is_mask = category == "BitEnum"
        self._owner = owner
        self._rows: list[Any] = []

    @cached_property
    def by_value(self) -> dict[int, Enumerant]:
        return {enumerant.value: enumerant for enumerant in (Enumerant(self._owner, row) for row in self._rows)}

    @cached_property
    def by_name(self) -> dict[str, Enumerant]:
        """The enumerants by name, including aliases."""
        return {name: enumerant for enumerant in self.by_value.values() for name in enumerant.spellings}

    def __repr__(self) -> str:
        return self.name


class InstructionSet:
    """The core instructions, or an extended set."""

    def __init__(self, name: str, table: dict[str, list[Any]], core: InstructionSet | None = None) -> None:
        """An extended set can also use the operand kinds of `core`."""
        self.name = name
        self._core = core or self
        self.is_non_semantic = name.startswith("NonSemantic.")
        self.kinds = {kind: OperandKind(self, kind, category) for kind, category in table["kinds"]}
        for row in table["enumerants"]:
            self.kinds[row[0]]._rows.append(row)
        self.by_opcode = {row[1]: InstructionSpec(self, row) for row in table["instructions"]}
        self.by_name = {name: spec for spec in self.by_opcode.values() for name in spec.spellings}

    def get_kind(self, name: str) -> OperandKind:
        return self.kinds.get(name) or self._core.kinds[name]

    def __repr__(self) -> str:
        return self.name


def read_table(stem: str) -> Any:
    return json.loads((_TABLE_DIRECTORY / f"{stem}.json").read_bytes())


@lru_cache
def get_generator_name(tool_id: int) -> str | None:
    """Return the vendor and tool that Khronos has registered for the high half of a header's generator word."""
    return next((name for id, name in read_table("generators") if id == tool_id), None)


CORE = InstructionSet("core", read_table("core"))
"""The built-in core instructions. Opcode sets and rules derive from these, whichever grammar is active."""
EXTENDED_SET_NAMES: dict[str, str] = read_table("sets")
"""By set name, the stem of its table file. A name that ends in a dot is a prefix, followed by a version number."""
