"""Converts JSON to lsprotocol's classes."""

from enum import Enum
from typing import Any

from lsprotocol import types
from pygls.protocol import default_converter


def create_converter() -> Any:
    """LSP requires a receiver to tolerate unknown enumeration values, which lsprotocol's converter rejects."""
    converter = default_converter()  # type: ignore[no-untyped-call]
    for definition in vars(types).values():
        if isinstance(definition, type) and issubclass(definition, Enum):
            converter.register_structure_hook(definition, _convert_enumeration)
    return converter


def _convert_enumeration(value: object, enumeration: type[Enum]) -> object:
    """An unknown `value` of the enumeration's base type stays a plain integer or string."""
    try:
        return enumeration(value)
    except ValueError:
        if type(value) not in (int, str) or not issubclass(enumeration, type(value)):
            raise
        return value
