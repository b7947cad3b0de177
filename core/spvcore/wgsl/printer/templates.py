"""Prints polyfills: declarations that WGSL lacks, each written as a template in a file of its own name in polyfills/.

In a template, `T` is the type that it is instantiated for, `S` that type's scalar, and `U`, `I`, `F` and `B` the u32,
i32, f32 and bool types of the same length. A name that ends in `_T` gets the type's name. `OP` is a subgroup
operation, such as `Min`.
"""

import re
from functools import cache
from pathlib import Path

from ..ast.types import Scalar, WgslType
from .expressions import format_wgsl_type

_FILES = {path.stem: path for path in Path(__file__).with_name("polyfills").rglob("*.wgsl")}
_TEMPLATE_NAMES = tuple(_FILES)
_INSTANCE_NAME = (
    rf"({'|'.join(_FILES)})((?:Add|Mul|Min|Max|And|Or|Xor)(?:_u64)?)?(_([fiu]32|f16|bool|vec\d\w|mat\dx\d\w))?"
)
"""It is slow to compile, and most runs never need it."""
_PLACEHOLDER = re.compile(r"OP|_T\b|\b[TSUIFB]\b")
_SAME_LENGTH_PLACEHOLDERS = {"U": Scalar.U32, "I": Scalar.I32, "F": Scalar.F32, "B": Scalar.BOOL}
_NAME = re.compile(r"(?<![.\w])[A-Za-z]\w*")
_LOCAL_NAME = re.compile(r"\b(?:let|var|const) (\w+)|(\w+):")


@cache
def _read_template(template: str) -> str:
    return re.sub(r"^ *//.*\n", "", _FILES[template].read_text(encoding="utf-8"), flags=re.MULTILINE)


@cache
def _get_name_pattern(template: str) -> str:
    """Return the name that `template` declares, with its placeholders."""
    source = _read_template(template)
    return next((name for name in (f"{template}OP_T", f"{template}_T") if name in source), template)


def _substitute_placeholders(text: str, type: WgslType, operation: str) -> str:
    def get_replacement(match: re.Match[str]) -> str:
        placeholder = match[0]
        if placeholder in _SAME_LENGTH_PLACEHOLDERS:
            return format_wgsl_type(type.with_scalar(_SAME_LENGTH_PLACEHOLDERS[placeholder]))
        name = format_wgsl_type(type.with_scalar(type.scalar).inner or type if placeholder == "S" else type)
        return {"OP": operation, "_T": f"_{name.replace('<bool>', 'b')}"}.get(placeholder, name)

    return _PLACEHOLDER.sub(get_replacement, text)


def get_instance_name(template: str, type: WgslType, operation: str) -> str:
    return _substitute_placeholders(_get_name_pattern(template), type, operation)


def is_instance_name(name: str) -> bool:
    """Return whether some instantiation of a template declares `name`."""
    match = re.fullmatch(_INSTANCE_NAME, name) if name.startswith(_TEMPLATE_NAMES) else None
    if match is None:
        return False
    template, operation, type_suffix, _ = match.groups()
    return _get_name_pattern(template) == f"{template}{'OP' if operation else ''}{'_T' if type_suffix else ''}"


@cache
def get_template_dependencies(template: str) -> list[str]:
    """Return the other templates that `template` uses."""
    names = {name.removesuffix("_T") for name in _NAME.findall(_read_template(template))}
    return sorted(names & _FILES.keys() - {template})


@cache
def instantiate_template(template: str, type: WgslType, operation: str) -> tuple[list[str], frozenset[str]]:
    """Return the lines of an instantiation, and the module-scope and predeclared names that it uses."""
    text = _substitute_placeholders(_read_template(template), type, operation)
    references = set(_NAME.findall(text)).difference(map("".join, _LOCAL_NAME.findall(text)))
    if type.scalar is Scalar.F16:
        references.add("f16")
    return text.splitlines(), frozenset(references)
