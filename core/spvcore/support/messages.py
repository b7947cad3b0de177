"""Text formatting and spelling suggestions for diagnostic messages."""

from collections.abc import Collection, Iterable

lazy from rapidfuzz import distance, process

MAX_ITEM_COUNT = 8
_MAX_QUOTE_LENGTH = 60


def format_list(items: Iterable[object], conjunction: str = "or") -> str:
    """Join `items` in the form `a, b or c`."""
    *leading, last = [str(item) for item in items] or ["nothing"]
    return f"{', '.join(leading)} {conjunction} {last}" if leading else last


def join_items(items: Iterable[str]) -> str:
    """Join `items` with commas, and replace those after MAX_ITEM_COUNT with an ellipsis."""
    texts = list(items)
    return ", ".join(texts if len(texts) <= MAX_ITEM_COUNT else [*texts[:MAX_ITEM_COUNT], "…"])


def add_article(name: str) -> str:
    """Prefix `name` with its indefinite article: `a Decoration`, `an ImageFormat`, `an FPEncoding`."""
    return f"an {name}" if name.startswith(("A", "E", "I", "O", "FP")) else f"a {name}"


def pluralize(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def truncate_text(text: str) -> str:
    """Return `text` truncated and escaped, for quoting user input in a message."""
    truncated = text if len(text) <= _MAX_QUOTE_LENGTH else text[:_MAX_QUOTE_LENGTH] + "..."
    return escape_unprintable(truncated)


def escape_unprintable(text: str, allowed: str = "") -> str:
    """Replace control, bidirectional and other invisible characters with escape sequences, except `allowed`."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() or char in allowed else ascii(char)[1:-1] for char in text)


def find_closest_match(word: str, choices: Collection[str]) -> str | None:
    """Return the item of `choices` nearest to `word` by edit distance, or None if none is a likely correction."""
    if len(word) > _MAX_QUOTE_LENGTH * 2:
        return None
    max_distance = max(1, min(3, len(word) // 3))
    scorer = distance.OSA.distance
    for fold in (None, str.lower):
        if match := process.extractOne(word, choices, scorer=scorer, processor=fold, score_cutoff=max_distance):
            return str(match[0])
    return None


def format_suggestion(suggestion: str | None) -> str:
    return f"; did you mean {suggestion}?" if suggestion else ""
