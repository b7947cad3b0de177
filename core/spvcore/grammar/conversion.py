"""Converts Khronos's JSON grammars to tables, both for the built-in tables and for `--grammar`.

A *table* describes one instruction set as three lists of rows: `kinds`, `enumerants` and `instructions`.
"""

import re
from typing import Any

type Json = dict[str, Any]
type Table = dict[str, list[Any]]

CORE_FILE_NAME = "spirv.core.grammar.json"


def convert_grammar(grammar: Json) -> Table:
    kinds = grammar.get("operand_kinds", [])
    return {
        "kinds": [[kind["kind"], kind["category"]] for kind in kinds],
        "enumerants": [
            [kind["kind"], *_convert_enumerant(entry)] for kind in kinds for entry in kind.get("enumerants", [])
        ],
        "instructions": [_convert_instruction(entry) for entry in grammar["instructions"]],
    }


def _convert_instruction(entry: Json) -> list[Any]:
    names = [entry["opname"], *entry.get("aliases", [])]
    operands = [_convert_operand(operand) for operand in entry.get("operands", [])]
    return [names, entry["opcode"], entry.get("class", ""), operands, _convert_requirement(entry)]


def _convert_enumerant(entry: Json) -> list[Any]:
    names = [entry["enumerant"], *entry.get("aliases", [])]
    parameters = [_convert_operand(parameter) for parameter in entry.get("parameters", [])]
    return [names, int(str(entry["value"]), 0), parameters, _convert_requirement(entry)]


def _convert_operand(entry: Json) -> list[str]:
    name = " ".join(re.sub("['~]", "", entry.get("name", "")).split())
    return [entry["kind"], name, entry.get("quantifier", "")]


def _convert_requirement(entry: Json) -> list[Any]:
    capabilities = entry.get("capabilities", [entry["capability"]] if "capability" in entry else [])
    return [capabilities, entry.get("extensions", []), entry.get("version", "1.0"), entry.get("lastVersion", "None")]
