"""Benchmarks the commands that read several modules: directories, host files and `diff`."""

import tempfile
from functools import partial
from pathlib import Path

import spvcore
from tests.support.hosts import build_host
from tests.support.programs import run_program

from .commands import run_command
from .shaders import compile_shaders, write_binaries
from .timing import SHADERS, format_milliseconds, format_speedup, get_module_text, measure_median_seconds, print_table


def benchmark_batches():
    binaries = compile_shaders()
    with tempfile.TemporaryDirectory() as directory:
        Path(directory, "shaders").mkdir()
        paths = write_binaries(Path(directory, "shaders"), binaries)
        texts = [*map(spvcore.disassemble, binaries)]
        for suffix in ("amber", "cpp", "md"):
            Path(directory, f"host.{suffix}").write_text(build_host(suffix, *texts))
        linked_text = get_module_text(SHADERS)
        Path(directory, "old.spv").write_bytes(spvcore.assemble(linked_text))
        Path(directory, "new.spv").write_bytes(spvcore.assemble(linked_text.replace("OpFAdd", "OpFSub", 10)))

        validate_each = measure_median_seconds(lambda: [run_program("spirv-val", path) for path in paths])
        cells = {f"`spirv-val` on each of {len(paths)} binaries": format_milliseconds(validate_each)}
        for command_line in (
            "check shaders",
            "wgsl shaders --output-dir out",
            *(f"check host.{suffix}" for suffix in ("amber", "cpp", "md")),
        ):
            duration = measure_median_seconds(partial(run_command, command_line, directory))
            cells[f"`spvls {command_line}`"] = (
                f"{format_milliseconds(duration)} ({format_speedup(validate_each / duration)})"
            )
        duration = measure_median_seconds(partial(run_command, "diff old.spv new.spv", directory, expected_status=1))
        cells[f"`spvls diff`, {linked_text.count('\n'):,} lines"] = format_milliseconds(duration)
    print_table("Batches", {"Time": cells})
