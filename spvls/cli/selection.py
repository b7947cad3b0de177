"""Selects the input files of a command: walks directories, and applies `include` and `exclude` from spvls.toml."""

import errno
import os
import stat
from collections.abc import Collection, Iterable
from pathlib import Path

from spvcore import OptionError
from spvcore.support.messages import format_list

from .. import project
from ..globs import Glob
from ..stdio import STDIO_NAME
from .failures import UsageError

_METADATA_FILE_PREFIXES = (".#", "._")
"""Emacs lock files and macOS AppleDouble files, which have the suffix of the file that they describe."""


class FileSelection:
    def __init__(
        self,
        paths: Iterable[str],
        suffixes: Collection[str],
        should_apply_include: bool = False,
        should_force_exclude: bool = False,
    ) -> None:
        """Replace each directory in `paths` by its files that have one of `suffixes`, or that `include` matches.

        `exclude` applies to an item of `paths` itself only if `should_force_exclude`.
        """
        self._suffixes = suffixes
        self._should_apply_include = should_apply_include
        self._should_force_exclude = should_force_exclude
        self.config_errors: list[str] = []
        """The error of each invalid spvls.toml, whose globs could not be applied."""
        self._excluded_paths: list[str] = []
        selected_paths = [selected for path in paths for selected in self._expand_path(path)]
        self.paths = list(dict.fromkeys(selected_paths))
        self.excluded_count = len({*self._excluded_paths} - {*self.paths})

    def _expand_path(self, path: str) -> list[str]:
        if path == STDIO_NAME:
            return [path]
        absolute_path = project.normalize_path(Path(path))
        if not Path(path).is_dir():
            if self._should_force_exclude and _is_excluded(absolute_path, self._load_globs(absolute_path.parent)[1]):
                self._excluded_paths.append(path)
                return []
            return [path]
        excluded_count = len(self._excluded_paths)
        selected_paths = sorted(self._walk_directory(path, absolute_path))
        if not selected_paths and excluded_count == len(self._excluded_paths) and not self.config_errors:
            raise UsageError(f"{path} contains no {format_list(self._suffixes)} files")
        return selected_paths

    def _walk_directory(self, root: str, absolute_root: Path) -> list[str]:
        def load_globs(directory: Path) -> tuple[Collection[Glob], Collection[Glob]]:
            include, exclude = self._load_globs(directory, None if self._should_force_exclude else absolute_root)
            return include if self._should_apply_include else (), exclude

        selected_paths: list[str] = []
        errors: list[OSError] = []
        for directory, subdirectories, names in os.walk(root, onerror=errors.append):
            subdirectories[:] = [name for name in subdirectories if not name.startswith(".")]
            absolute_directory = project.normalize_path(Path(directory))
            include, exclude = load_globs(absolute_directory)
            for name in names:
                path = absolute_directory / name
                is_candidate = path.suffix in self._suffixes or any(pattern.matches_file(path) for pattern in include)
                relative_path = Path(directory, name)
                if is_candidate and not name.startswith(_METADATA_FILE_PREFIXES) and _is_input_file(relative_path):
                    (self._excluded_paths if _is_excluded(path, exclude) else selected_paths).append(str(relative_path))
        for error in errors:
            # Reading an unlistable directory fails too, so it is reported like an unreadable file.
            path = project.normalize_path(Path(error.filename))
            if not any(pattern.matches_directory(path) for pattern in load_globs(path.parent)[1]):
                selected_paths.append(error.filename)
        return selected_paths

    def _load_globs(self, directory: Path, named_root: Path | None = None) -> tuple[Collection[Glob], Collection[Glob]]:
        """Return the `include` of the nearest spvls.toml, and the `exclude` of all: one may exclude a nested project.

        A pattern that excludes all of `named_root` is dropped, since the user asked for that directory.
        """
        include: Collection[Glob] = ()
        exclude: list[Glob] = []
        nearest_error = None
        for index, config_path in enumerate(project.iter_config_paths(directory)):
            try:
                config = project.load_project(config_path)
            except OptionError as error:
                nearest_error = nearest_error if index else str(error)
                continue
            include = include if index else config.include
            exclude += (
                pattern for pattern in config.exclude if not (named_root and pattern.matches_directory(named_root))
            )
        is_reported = nearest_error in self.config_errors
        if nearest_error and not is_reported and not any(pattern.matches_directory(directory) for pattern in exclude):
            self.config_errors.append(nearest_error)
        return include, exclude


def _is_excluded(path: Path, exclude: Iterable[Glob]) -> bool:
    return any(pattern.matches_file_or_ancestor(path) for pattern in exclude)


def _is_input_file(path: Path) -> bool:
    """False for a dangling link, FIFO, socket or device. True for an inaccessible file, so that it is reported."""
    try:
        return stat.S_ISREG(path.stat().st_mode)
    except OSError as error:
        return error.errno not in (errno.ENOENT, errno.ENOTDIR, errno.ELOOP)
