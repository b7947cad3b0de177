"""Memoized translation reads the module only through QueryDatabase, which records what to invalidate after an edit."""

import ast
import sys
from pathlib import Path

import pytest

import spvcore
from spvcore import wgsl
from spvcore.model import Symbol

ROOT = Path(wgsl.__file__).parent
TRACKED_LAYERS = ("analysis", "operators", "globals", "builder.py", "memory", "passes", "lower")
"""The layers above these run again for each request."""
UNTRACKED_ATTRIBUTES = {"definition", "redefinitions", "info", "annotations", "occurrences", "references", "_module"}
UNTRACKED_FUNCTIONS = {
    *("get_function", "get_entry_function", "get_callees", "find_reachable_functions"),
    *("find_root_pointer", "get_base_symbol", "is_named"),
}


def iter_violations(source):
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Attribute(attr=name) if name in UNTRACKED_ATTRIBUTES or name == "_record_dependency":
                yield node.lineno, name
            case ast.alias(name=name) if name in UNTRACKED_FUNCTIONS:
                yield node.lineno, name
            # An accessor whose result is discarded only records a dependency by hand.
            case ast.Expr(ast.Call(ast.Attribute(value=receiver, attr=name))) if name.startswith(("get_", "find_")):
                if ast.unparse(receiver).endswith("database"):
                    yield node.lineno, name


def is_tracked(path):
    return path.is_relative_to(ROOT) and path.relative_to(ROOT).parts[0] in TRACKED_LAYERS


def test_tracked_layers_use_only_accessors():
    paths = list(filter(is_tracked, ROOT.rglob("*.py")))
    assert {path.relative_to(ROOT).parts[0] for path in paths} == set(TRACKED_LAYERS)
    assert [(path.name, *one) for path in paths for one in iter_violations(path.read_text(encoding="utf-8"))] == []


@pytest.mark.parametrize(
    "source", ["op = symbol.info.op", "from ...model import get_function", "emitter.database.get_body(function)"]
)
def test_untracked_read_is_detected(source):
    assert len(list(iter_violations(source))) == 1


def test_decorations_of_ids_are_read_through_accessor(monkeypatch):
    """A Type has immutable `decorations` too, so only a run can tell the two attributes apart."""
    readers, get_decorations = set(), Symbol.decorations.fget

    def record_reader(symbol):
        readers.add(Path(sys._getframe(1).f_code.co_filename))
        return get_decorations(symbol)

    monkeypatch.setattr(Symbol, "decorations", property(record_reader))
    for path in Path(__file__).with_name("shaders").glob("*.spvasm"):
        spvcore.to_wgsl(path.read_text(encoding="utf-8"), partial=True)
    assert ROOT / "query" / "database.py" in readers
    assert list(filter(is_tracked, readers)) == []
