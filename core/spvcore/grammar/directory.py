"""Reads a directory of Khronos's JSON grammars, and merges each over the built-in table of the same set.

The rules name built-in opcodes, enumerants and operands, so those keep their names and never disappear.
"""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .conversion import CORE_FILE_NAME, Table, convert_grammar
from .specs import CORE, EMPTY_TABLE, EXTENDED_SET_NAMES, GrammarError, InstructionSet, read_table

_MAX_OPCODE = 0xFFFF
_MAX_WORD = 0xFFFF_FFFF
_OPEN_CATEGORIES = ("Id", "Literal", "ValueEnum", "BitEnum")
"""The categories of operand kind that need no code of their own, unlike Composite."""

type _Row = list[Any]


def read_core_set(directory: Path) -> InstructionSet:
    path = directory / CORE_FILE_NAME
    if not path.is_file():
        cause = f"has no {CORE_FILE_NAME}" if directory.is_dir() else "is not a directory"
        raise GrammarError(f"{directory} {cause}; a Vulkan SDK has the grammars in include/spirv/unified1")
    return _read_set(path, "core", read_table("core"), None)


def read_extended_sets(directory: Path, core: InstructionSet) -> dict[str, InstructionSet]:
    """Return the extended sets of `directory` by file stem. A set that is not built in is named by its stem."""
    built_in_names = {stem: name for name, stem in EXTENDED_SET_NAMES.items()}
    sets = {}
    for path in sorted(directory.glob("extinst.*.grammar.json")):
        stem = path.name.removeprefix("extinst.").removesuffix(".grammar.json")
        table = read_table(stem) if stem in built_in_names else EMPTY_TABLE
        name = built_in_names.get(stem, stem.replace("nonsemantic.", "NonSemantic."))
        sets[stem] = _read_set(path, name, table, core)
    return sets


def _read_set(path: Path, name: str, built_in: Table, core: InstructionSet | None) -> InstructionSet:
    with _convert_errors(str(path), "has no key"):
        loaded = convert_grammar(json.loads(path.read_bytes()))
        instruction_set = InstructionSet(name, _merge_tables(built_in, loaded), core)
        _check_entries(instruction_set, path, _MAX_WORD if core else _MAX_OPCODE)
    _mark_added_entries(instruction_set, InstructionSet(name, built_in))
    # An older grammar has a row for each alias, and the first has the preferred name.
    for names, opcode, *_ in reversed(loaded["instructions"]):
        instruction_set.by_opcode[opcode].preferred_name = names[0]
    for kind, names, value, *_ in reversed(loaded["enumerants"]):
        instruction_set.kinds[kind].by_value[value].preferred_name = names[0]
    return instruction_set


@contextmanager
def _convert_errors(subject: str, missing_key_phrase: str) -> Iterator[None]:
    """Raise GrammarError for the exceptions that JSON of the wrong structure causes."""
    try:
        yield
    except OSError as error:
        raise GrammarError(f"{subject}: {error.strerror}") from None
    except KeyError as error:
        raise GrammarError(f"{subject} {missing_key_phrase} {error}") from None
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise GrammarError(f"{subject} is not valid in a SPIR-V grammar: {error}") from None


def _merge_tables(built_in: Table, loaded: Table) -> Table:
    return {
        "kinds": [*(dict(loaded["kinds"]) | dict(built_in["kinds"])).items()],
        "enumerants": _merge_rows([*built_in["enumerants"], *loaded["enumerants"]], 1, (0, 2)),
        "instructions": _merge_rows([*built_in["instructions"], *loaded["instructions"]], 0, (1,)),
    }


def _merge_rows(rows: Iterable[_Row], names_index: int, key_indexes: tuple[int, ...]) -> list[_Row]:
    """Combine the rows that have the same key. Each ends with its operands and its requirement."""
    merged: dict[tuple[Any, ...], _Row] = {}
    for row in map(list, rows):
        key = tuple(row[index] for index in key_indexes)
        if earlier := merged.get(key):
            if set(earlier[names_index]).isdisjoint(row[names_index]):
                names = row[names_index] + earlier[names_index]
            else:
                names = earlier[names_index] + row[names_index]
                row[-2] = _merge_operands(earlier[-2], row[-2])
            row[names_index] = [*dict.fromkeys(names)]
        merged[key] = row
    return [*merged.values()]


def _merge_operands(earlier: list[_Row], later: list[_Row]) -> list[_Row]:
    """Return `earlier`, followed by the operands that `later` appends to it."""
    is_prefix = [kind for kind, _, _ in earlier] == [kind for kind, _, _ in later[: len(earlier)]]
    return earlier + later[len(earlier) :] if is_prefix else earlier


def _check_entries(instruction_set: InstructionSet, path: Path, max_opcode: int) -> None:
    """Convert every row now, so that an invalid one is an error of the option and not of some later module."""
    numbered_entries: list[tuple[Any, object, int]] = [
        (spec, spec.opcode, max_opcode) for spec in instruction_set.by_opcode.values()
    ]
    for kind in instruction_set.kinds.values():
        if kind.category not in _OPEN_CATEGORIES and kind.name not in CORE.kinds:
            raise GrammarError(f"{path}: the operand kind {kind.name} has the unsupported category {kind.category}")
        numbered_entries += ((enumerant, enumerant.value, _MAX_WORD) for enumerant in kind.by_value.values())
    for entry, number, maximum in numbered_entries:
        with _convert_errors(f"{path}: {entry.name}", "names the undefined operand kind or capability"):
            if not isinstance(number, int) or not 0 <= number <= maximum:
                raise ValueError(f"its number must be an integer from 0 to {maximum}, but is {number!r}")
            if not all(isinstance(name, str) for name in (*entry.spellings, *entry.requirement.extensions)):
                raise ValueError("its names and extensions must be strings")
            if any(operand.quantifier not in ("", "?", "*") for operand in entry.operands):
                raise ValueError("a quantifier must be ? or *")


def _mark_added_entries(instruction_set: InstructionSet, built_in: InstructionSet) -> None:
    for spec in instruction_set.by_opcode.values():
        spec.is_added = spec.name not in built_in.by_name
    for name, kind in instruction_set.kinds.items():
        built_in_names = built_in.kinds[name].by_name if name in built_in.kinds else {}
        for enumerant in kind.by_value.values():
            enumerant.is_added = enumerant.name not in built_in_names
