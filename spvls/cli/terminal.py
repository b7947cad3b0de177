"""Prints styled text. The styles apply only if the stream is a terminal."""

from typing import TextIO

lazy from rich.cells import cell_len
lazy from rich.console import Console
lazy from rich.text import Text

type StyledText = tuple[str, str]
"""Text, and its style in the syntax of rich."""


def print_styled(segments: list[StyledText], stream: TextIO) -> None:
    if segments and stream.isatty():
        Console(file=stream, soft_wrap=True).print(Text.assemble(*segments), end="")
    else:
        text = "".join(text for text, _ in segments)
        stream.write(text.encode(stream.encoding, "backslashreplace").decode(stream.encoding))


def replace_unprintable(text: str) -> str:
    """Replace unprintable characters with U+FFFD, so that a file cannot send escape sequences to the terminal."""
    if text.isprintable():
        return text
    return "".join(character if character.isprintable() else "\ufffd" for character in text)


def measure_width(text: str) -> int:
    """Return the number of terminal columns that `text` occupies."""
    # ASCII text avoids the import of rich.
    return len(text) if text.isascii() else cell_len(text)
