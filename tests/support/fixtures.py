"""Reads fixtures, and checks their markers.

A marker is a comment under a line that states an expected diagnostic: `;  ^^^ error[code] part of the message`.
`;<^^^` marks a range that starts in the first column.
"""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
RULE_FIXTURES = sorted((ROOT / "tests/validation/fixtures").rglob("*.spvasm"))

_MARKER = re.compile(r"^;(?P<gap>\s*)(?P<carets><?\^+) (?P<severity>\w+)\[(?P<code>[\w-]+)\] ?(?P<message_part>.*)")


def read_fixture(path):
    return path.read_bytes().decode()


def parse_markers(text):
    """Return ((line, start, end, severity, code), message part) for each marker in `text`, sorted."""
    markers = []
    marked_line = 0
    for line_index, line in enumerate(text.splitlines()):
        if marker := _MARKER.match(line):
            start = 0 if marker["carets"][0] == "<" else marker.start("carets")
            markers.append(
                ((marked_line, start, marker.end("carets"), marker["severity"], marker["code"]), marker["message_part"])
            )
        else:
            marked_line = line_index
    return sorted(markers)


def to_marker(diagnostic):
    start, end = diagnostic.range
    return start.line, start.character, end.character, diagnostic.severity, diagnostic.code


def assert_markers_match(text, diagnostics):
    expected = parse_markers(text)
    actual = sorted(diagnostics, key=to_marker)
    assert [to_marker(diagnostic) for diagnostic in actual] == [marker for marker, _ in expected], "\n".join(
        map(str, actual)
    )
    for diagnostic, (_, message_part) in zip(actual, expected, strict=True):
        assert message_part in diagnostic.message


EXAMPLES = sorted((ROOT / "examples").glob("*.spvasm"))
SQUARES = read_fixture(ROOT / "examples/squares.spvasm")
