"""Recognizes assembly in text that may hold anything, and selects the diagnostics that are certain in a fragment.

A *placeholder* is text that the host replaces before assembling, such as `${type}`, or that marks an omission.
"""

import re

from ..model import Instruction, Module, UnresolvedDiagnostic
from ..support.diagnostics import Position
from ..syntax import codes
from .regions import RegionKind

_INSTRUCTION_START = r"[ \t]*(?:%\w+[ \t]*=[ \t]*Op[A-Z]|Op[A-Z]\w*(?!\S))"
_PLACEHOLDER = r"\$[{A-Z0-9]|\{[\w:]*\}|\{\{|\[\[|(?<!\S)(?:<[\w -]+>|\.\.\.|…)"
_PRINTF_PLACEHOLDER = r"%[sd]\b"
_DIFF_LINE = r"^[-+][ \t]*(?:%|Op[A-Z])"
_STRING_OR_COMMENT = r'"(?:[^"\\]++|\\.)*+"(?!\w)|;[^\r\n]*'


def classify_text(text: str) -> RegionKind | None:
    """Return whether `text` is a whole module or a fragment, or None if most of its lines are not instructions."""
    code = re.sub(_STRING_OR_COMMENT, _reduce_string_or_comment, text, flags=re.S)
    instruction_count = len(re.findall(f"(?m)^{_INSTRUCTION_START}", code))
    # A line that begins with an operand or a placeholder is evidence of neither.
    other_count = len(re.findall(r'(?m)^[ \t]*(?:[^\s%"$!{.…\d])', code)) - len(re.findall(r"(?m)^[ \t]*Op[A-Z]", code))
    if instruction_count <= 2 * other_count:
        return None
    return RegionKind.MODULE if _is_complete(code) and not _is_template(code) else RegionKind.FRAGMENT


def _reduce_string_or_comment(match: re.Match[str]) -> str:
    if match[0].startswith(";"):
        return ""
    # Other placeholder forms are ordinary text in a string, such as the source code of OpSource.
    return '"${}"' if "${" in match[0] else '""'


def _is_complete(code: str) -> bool:
    """Whether `code` has both the start and the end of a module. Tests often share a preamble that has only one."""
    opcodes: list[str] = re.findall(r"\bOp(Capability|MemoryModel|EntryPoint|Function|FunctionEnd)\b", code)
    if "Capability" not in opcodes or "MemoryModel" not in opcodes:
        return False
    if "Function" in opcodes:
        return opcodes[-1] == "FunctionEnd"
    ends_with_declaration = "=" in code.rstrip().rpartition("\n")[2]
    return "EntryPoint" not in opcodes and "Linkage" in code and ends_with_declaration


def _is_template(code: str) -> bool:
    if re.search(f"(?m){_PLACEHOLDER}|{_DIFF_LINE}", code):
        return True
    return any(not re.search(rf"{name}\s*=", code) for name in set(re.findall(_PRINTF_PLACEHOLDER, code)))


def is_certain(diagnostic: UnresolvedDiagnostic, module: Module) -> bool:
    """Whether the syntax `diagnostic` holds for any text around the fragment, and any value of its placeholders."""
    inst = diagnostic.span.instruction
    if inst is None or diagnostic.code is codes.OPERAND_CONTEXT:
        return False
    tokens = module.source.get_tokens(inst)
    index = min(diagnostic.span.sort_key[1], len(tokens) - 1)
    last_index = min(max(index, diagnostic.span.last_token_index or 0), len(tokens) - 1)
    lines = module.source.buffer.lines
    token = tokens[index]
    # The first line may continue an instruction, a string or a comment of the previous piece.
    start_pattern = _INSTRUCTION_START if token.line else r"[ \t]*%\w+ = Op[A-Z]"
    if not re.match(start_pattern, lines[token.line]):
        return False
    end = tokens[last_index].range.end
    preceding_text = "".join(lines[tokens[0].line : end.line]) + lines[end.line][: end.character]
    if re.search(rf"[${{}}]|{_PLACEHOLDER}", preceding_text):
        return False
    symbols = map(module.symbols.get, re.findall(_PRINTF_PLACEHOLDER, preceding_text))
    if not all(symbol and symbol.definition for symbol in symbols):
        return False
    return last_index < len(tokens) - 1 or not _can_next_piece_fix(diagnostic, inst, end, module)


def _can_next_piece_fix(diagnostic: UnresolvedDiagnostic, inst: Instruction, end: Position, module: Module) -> bool:
    """`diagnostic` extends to `end`, which is the end of `inst`."""
    if diagnostic.code is codes.BAD_STRING:
        return True
    is_on_last_line = end.line == module.source.buffer.end.line
    return inst is module.instructions[-1] and (is_on_last_line or diagnostic.code is codes.MISSING_OPERAND)
