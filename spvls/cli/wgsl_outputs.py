"""The output files of a translation: their names in an output directory, and their contents."""

import errno
import json
import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple
lazy from urllib.parse import quote

from spvcore import Analysis, Translation
lazy from spvcore.wgsl.source_map import build_source_map

from .. import files
from ..outputs import is_regular_file
from ..stdio import STDIO_NAME

MODULE_SUFFIXES = (".spvasm", ".spv")
STALE_SUFFIX = ".stale"


class OutputNames(NamedTuple):
    """A name is None if that output is not requested."""

    code: str
    interface: str | None
    source_map: str | None

    @staticmethod
    def from_stem(stem: Path) -> OutputNames:
        return OutputNames(f"{stem}.wgsl", f"{stem}.json", f"{stem}.wgsl.map")

    @property
    def requested(self) -> list[str]:
        return [name for name in self if name is not None]


def encode_outputs(
    input_name: str, analysis: Analysis, translation: Translation, names: OutputNames
) -> list[tuple[str, bytes]]:
    """Return the name and content of each requested output."""
    outputs = [(names.code, files.encode_text(translation.code))]
    if names.interface is not None:
        outputs.append((names.interface, _encode_json(translation.interface)))
    if names.source_map is not None:
        assembly_name = "stdin" if input_name == STDIO_NAME else _get_relative_url(input_name, names.source_map)
        if analysis.module.directives.is_disassembly:
            # The lines are those of the disassembly, which only the map contains.
            assembly_name += ".spvasm"
        file = {} if names.code == STDIO_NAME else {"file": _get_relative_url(names.code, names.source_map)}
        source_map = build_source_map(analysis.module, translation, assembly_name)
        outputs.append((names.source_map, _encode_json(source_map | file)))
    return outputs


def _encode_json(value: object) -> bytes:
    return f"{json.dumps(value, indent=2)}\n".encode()


def _get_relative_url(name: str, referrer_name: str) -> str:
    return quote(os.fsencode(Path(os.path.relpath(name, Path(referrer_name).parent)).as_posix()))


def mirror_paths(roots: Iterable[str], paths: Iterable[str], output_directory: str) -> dict[str, Path]:
    """Map each of `paths`, found under `roots`, to the same relative path in `output_directory`.

    Paths are relative to the deepest directory that contains all `roots`. Of several spellings of a path, one is kept.
    """
    base = os.path.commonpath(root if root.is_dir() else root.parent for root in map(_normalize_path, roots))
    unique_paths = {_normalize_path(path): path for path in paths}
    return {path: Path(output_directory, absolute.relative_to(base)) for absolute, path in unique_paths.items()}


def _normalize_path(name: str) -> Path:
    # Not `resolve`: the output is named after a symbolic link, not after its target.
    return Path(os.path.normpath(Path(name).absolute()))


def remove_module_suffix(path: Path) -> Path:
    return path.with_suffix("") if path.suffix in MODULE_SUFFIXES else path


def assign_output_names(mirrored_paths: dict[str, Path]) -> dict[str, OutputNames]:
    """`a.frag.spv` gives `a.frag.wgsl`. It keeps its suffix if `a.frag.spvasm` is an input too."""
    stems = {path: remove_module_suffix(mirrored) for path, mirrored in mirrored_paths.items()}
    stem_counts = Counter(stems.values())
    return {
        path: OutputNames.from_stem(stem if stem_counts[stem] == 1 else mirrored_paths[path])
        for path, stem in stems.items()
    }


def is_unrelated_json(name: str) -> bool:
    """Whether `name` is a JSON file other than an interface, such as another tool's reflection data."""
    if not name.endswith(".json") or not is_regular_file(name):
        return False
    content = Path(name).read_bytes()
    return bool(content) and b'"entry_points"' not in content


def reject_unrelated_json(names: Iterable[str]) -> None:
    for name in filter(is_unrelated_json, names):
        raise OSError(errno.EEXIST, "The file is not an interface from spvls; move it, or change --output-dir", name)


def rename_stale_outputs(names: Iterable[str]) -> int:
    """Append STALE_SUFFIX to each of `names` that exists, and return their count. They may hold manual edits."""
    stale_names = [name for name in names if is_regular_file(name) and not is_unrelated_json(name)]
    for name in stale_names:
        Path(name).replace(name + STALE_SUFFIX)
    return len(stale_names)
