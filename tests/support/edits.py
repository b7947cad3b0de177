"""Random edits that resemble typos and partially typed text, for testing incremental analysis."""

import re
from collections import deque

from spvcore import Position

_LINE = re.compile(r"[^\n]*\n|[^\n]+")

TEXT_FRAGMENTS = [
    '"',
    "\\",
    ";",
    "=",
    " ",
    "\n",
    "\r",
    "\r\n",
    "\f",
    "%",
    "!",
    "😀",
    "é",
    "Op",
    "zz",
    "0",
    "\t",
    "|",
    "!0x20011 ",
]


def get_position(text, offset):
    lines = re.split(r"\r\n|\r|\n", text[:offset])
    return Position(len(lines) - 1, len(lines[-1]))


def generate_edit(text, original, rng):
    """Return a random edit of `text` as (start offset, end offset, new text). Pasted text comes from `original`."""
    lines = [match.span() for match in _LINE.finditer(text)] or [(0, 0)]
    index = rng.randrange(len(lines))
    start, end = lines[index]
    original_lines = original.splitlines(keepends=True)
    original_index = rng.randrange(len(original_lines))
    kind = rng.choice(["delete", "delete", "paste", "paste", "block", "cut", "type", "erase"] + ["token"] * 6)
    if kind == "token":
        pattern = rng.choice([r"%\w+", r"%\w+", r"%\w+", r"\bOp[A-Z]\w+", r"(?<= )(?!Op)[A-Z0-9]\w*"])
        tokens = list(re.finditer(pattern, text))
        replacements = re.findall(pattern, original)
        if tokens and replacements:
            return *rng.choice(tokens).span(), rng.choice(replacements)
    column = rng.randint(start, end)
    edits_by_kind = {
        "delete": (start, end, ""),
        "paste": (start, start, original_lines[original_index]),
        "block": (start, start, "".join(original_lines[original_index : original_index + rng.randint(2, 12)])),
        "cut": (start, lines[min(len(lines) - 1, index + rng.randint(1, 5))][1], ""),
        "erase": (column, min(len(text), column + rng.randint(1, 4)), ""),
    }
    start, end, new_text = edits_by_kind.get(kind, (column, column, rng.choice(TEXT_FRAGMENTS)))
    return _move_out_of_crlf(text, start), _move_out_of_crlf(text, end), new_text


def _move_out_of_crlf(text, offset):
    """Return `offset`, moved back if it is between a CR and its LF, where an editor has no position."""
    return offset - 1 if text.endswith("\r", 0, offset) and text.startswith("\n", offset) else offset


def generate_edit_sequence(original, rng, length):
    """Yield `length` edits as (start, end, new text, resulting text). Many undo earlier ones, to limit the errors."""
    text = original
    history = []
    for _ in range(length):
        if history and (rng.random() < 0.45 or len(history) > 5):
            start, end, new_text = _compute_line_edit(text, history.pop())
        else:
            history.append(text)
            start, end, new_text = generate_edit(text, original, rng)
        edited = text[:start] + new_text + text[end:]
        yield get_position(text, start), get_position(text, end), new_text, edited
        text = edited


def _compute_line_edit(old_text, new_text):
    """Return the (start offset, end offset, new text) of whole lines that turns `old_text` into `new_text`."""
    old_lines = deque(_LINE.findall(old_text))
    new_lines = deque(_LINE.findall(new_text))
    start = 0
    while old_lines and new_lines and old_lines[0] == new_lines[0]:
        start += len(old_lines.popleft())
        new_lines.popleft()
    while old_lines and new_lines and old_lines[-1] == new_lines[-1]:
        old_lines.pop()
        new_lines.pop()
    return start, start + sum(map(len, old_lines)), "".join(new_lines)
