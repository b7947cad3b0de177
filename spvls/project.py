"""Loads spvls.toml, the settings for a directory tree, and the file that `--link-with` names.

The keys of spvls.toml are the command line's flags without `--`, and `include`, `exclude` and `overrides`.
"""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple
lazy import tomllib

import spvcore
from spvcore import Error, OptionError, Options
from spvcore.config.options import FLAGS
from spvcore.support import limits
from spvcore.support.messages import find_closest_match, format_suggestion, truncate_text

from . import files
from .globs import Glob, parse_globs

FILE_NAME = "spvls.toml"

_SETTING_KEYS = [name.removeprefix("--") for name in FLAGS]
_PATH_KEYS = ("grammar", "link-with")
"""The settings whose value is relative to the directory of spvls.toml."""
_OVERRIDE_HEADER = re.compile(r"^[ \t]*\[\[[ \t]*overrides\b", re.M)


class Override(NamedTuple):
    globs: tuple[Glob, ...]
    options: Options


class Project(NamedTuple):
    options: Options
    include: tuple[Glob, ...]
    exclude: tuple[Glob, ...]
    overrides: tuple[Override, ...]


def load_options(path: Path) -> Options:
    """Return the options that the nearest spvls.toml in a parent directory gives `path`, or the defaults.

    Raises OptionError, with the file name, line number and key.
    """
    path = normalize_path(path)
    config_path = next(iter_config_paths(path.parent), None)
    if config_path is None:
        return Options()
    project = load_project(config_path)
    options = project.options
    for override in project.overrides:
        if any(pattern.matches_file_or_ancestor(path) for pattern in override.globs):
            options = override.options.with_defaults(options)
    return options


def normalize_path(path: Path) -> Path:
    """Without normalization, the working directory would count as a parent of ../a.spvasm."""
    return Path(os.path.normpath(path.absolute()))


def iter_config_paths(directory: Path) -> Iterator[Path]:
    """Yield each spvls.toml in the normalized `directory` and its ancestors, nearest first."""
    return filter(Path.is_file, _list_config_candidates(directory))


@lru_cache
def _list_config_candidates(directory: Path) -> list[Path]:
    return [ancestor / FILE_NAME for ancestor in (directory, *directory.parents)]


def load_project(config_path: Path) -> Project:
    """Raises OptionError."""
    try:
        text = config_path.read_text(encoding="utf-8-sig", errors="surrogateescape")
        if error := limits.find_input_error(len(text), text[:4]):
            raise OptionError(f"{config_path}: {error.diagnostics[0].message}")
        return _parse_project(config_path, text)
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise OptionError(f"{config_path}: {error}") from None


@lru_cache(maxsize=64)
def _parse_project(config_path: Path, text: str) -> Project:
    """Cached, since every file of a batch loads its project."""
    table = _Table(config_path, text, tomllib.loads(text))
    options = table.parse_options(("include", "exclude", "overrides"))
    entries = table.values.get("overrides", [])
    with table.locate_errors("overrides"):
        if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
            raise OptionError("each override must be a table that begins with [[overrides]]")
    offsets = [header.start() for header in _OVERRIDE_HEADER.finditer(text)]
    overrides = tuple(
        _parse_override(table._replace(values=entry, offset=offsets[index] if index < len(offsets) else 0))
        for index, entry in enumerate(entries)
    )
    return Project(options, table.parse_globs("include"), table.parse_globs("exclude"), overrides)


def _parse_override(table: _Table) -> Override:
    options = table.parse_options(("files",))
    with table.locate_errors("overrides"):
        if "files" not in table.values:
            raise OptionError("the key files is missing; it lists the globs that the override applies to")
    return Override(table.parse_globs("files"), options)


class _Table(NamedTuple):
    """The top level of spvls.toml, or one override."""

    config_path: Path
    text: str
    values: dict[str, Any]
    offset: int = 0
    """Where the table begins in `text`."""

    def parse_options(self, other_keys: Collection[str]) -> Options:
        options = Options()
        for key, value in self.values.items():
            if key in other_keys:
                continue
            with self.locate_errors(key):
                if key not in _SETTING_KEYS:
                    raise OptionError(_describe_unknown_key(key, sorted([*other_keys, *_SETTING_KEYS])))
                setting = str(self.config_path.parent / str(value)) if key in _PATH_KEYS else value
                options = options.with_defaults(Options.from_settings({key: setting}))
        return options

    def parse_globs(self, key: str) -> tuple[Glob, ...]:
        with self.locate_errors(key):
            return parse_globs(self.values.get(key, []), self.config_path.parent)

    @contextmanager
    def locate_errors(self, key: str) -> Iterator[None]:
        """Prefix an OptionError with the file name, line number and `key`. tomllib does not record positions."""
        try:
            yield
        except OptionError as error:
            match = re.compile(rf"^[ \t\[\"']*{re.escape(key)}\b", re.M).search(self.text, self.offset)
            line_number = self.text.count("\n", 0, match.start() if match else self.offset) + 1
            message = str(error).removeprefix("--")
            raise OptionError(f"{self.config_path}:{line_number}: {truncate_text(key)}: {message}") from None


def _describe_unknown_key(key: str, valid_keys: list[str]) -> str:
    suggestion = format_suggestion(find_closest_match(key, valid_keys))
    return f"unknown key{suggestion or '.'} The valid keys are: {', '.join(valid_keys)}"


def read_linked_module(source_path: Path, name: str) -> str | None:
    """Return the assembly of the file `name`, which a comment in `source_path` or its spvls.toml passes to --link-with.

    Those may name any path, so the result is None unless it is a regular file that holds SPIR-V. No other text reaches
    the engine, where a diagnostic could quote it.
    """
    path = source_path.parent / name
    with suppress(OSError, Error):
        if path.is_file():
            return _decode_if_spirv(files.read_bytes(str(path.absolute())))
    return None


@lru_cache(maxsize=8)
def _decode_if_spirv(data: bytes) -> str | None:
    """Cached, since the server polls the linked file."""
    with suppress(Error):
        text = files.decode_module(data)
        spvcore.assemble(text)
        return text
    return None
