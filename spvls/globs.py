"""The glob patterns of spvls.toml, which follow the conventions of .gitignore."""

import re
from pathlib import PurePath
from typing import NamedTuple
lazy import glob

from spvcore import OptionError
from spvcore.support.messages import truncate_text

_UNSUPPORTED_SYNTAX = {
    r"\{.*\}": "braces are not supported; write one pattern for each alternative",
    r"^!": "negation is not supported",
    r"\\": "separate directories with /",
    r"(^|/)\.\.(/|$)": "a pattern cannot leave the directory of spvls.toml",
    r"^[./]*$": "the pattern names no file; ** matches all",
}


class Glob(NamedTuple):
    root: PurePath
    """The directory of spvls.toml. The paths to match must be absolute and normalized."""
    regex: re.Pattern[str]

    def matches_file(self, path: PurePath) -> bool:
        return bool(self.regex.match("/".join(self._get_relative_parts(path))))

    def matches_file_or_ancestor(self, path: PurePath) -> bool:
        parts = self._get_relative_parts(path)
        return any(self.regex.match("/".join(parts[:count])) for count in range(1, len(parts) + 1))

    def matches_directory(self, directory: PurePath) -> bool:
        """Whether everything in `directory` matches. The trailing slash lets `build/**` match `build`."""
        parts = self._get_relative_parts(directory)
        has_wildcard_suffix = bool(parts and self.regex.match("/".join((*parts, ""))))
        return has_wildcard_suffix or self.matches_file_or_ancestor(directory)

    def _get_relative_parts(self, path: PurePath) -> tuple[str, ...]:
        return path.parts[len(self.root.parts) :]


def parse_globs(value: object, root: PurePath) -> tuple[Glob, ...]:
    """Parse a pattern or a list of patterns, or raise OptionError."""
    return tuple(_parse_glob(pattern, root) for pattern in (value if isinstance(value, list) else [value]))


def _parse_glob(pattern: object, root: PurePath) -> Glob:
    if not isinstance(pattern, str):
        raise OptionError(f"expected a glob pattern in quotes, but found {truncate_text(repr(pattern))}")
    for syntax, reason in _UNSUPPORTED_SYNTAX.items():
        if re.search(syntax, pattern):
            raise OptionError(f"'{truncate_text(pattern)}': {reason}")
    pattern = pattern.rstrip("/")
    anchored = pattern.removeprefix("./").lstrip("/") if "/" in pattern else f"**/{pattern}"
    return Glob(root, re.compile(glob.translate(anchored, recursive=True, include_hidden=True, seps="/")))
