"""Benchmarks the command line, including process start, and the Python API in a running process."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import spvcore

from .timing import SHADERS, SMALL, format_milliseconds, get_module_text, measure_median_seconds, print_table


def benchmark_commands():
    columns = {}
    for size in (SMALL, SHADERS):
        text = get_module_text(size)
        binary = spvcore.assemble(text)
        with tempfile.TemporaryDirectory() as directory:
            Path(directory, "m.spvasm").write_text(text)
            Path(directory, "m.spv").write_bytes(binary)
            command_lines = [
                "check m.spvasm",
                "check m.spv",
                "as m.spvasm -o -",
                "dis m.spv",
                "wgsl m.spvasm",
                "fmt --check m.spvasm",
            ]
            functions = {
                f"`spvls {command_line}`": partial(run_command, command_line, directory)
                for command_line in command_lines
            }
            functions |= {
                f"`{function.__name__}(text)`": partial(function, text)
                for function in (spvcore.validate, spvcore.assemble, spvcore.to_wgsl)
            }
            functions["`disassemble(data)`"] = partial(spvcore.disassemble, binary)
            columns[size] = {
                row: format_milliseconds(measure_median_seconds(function)) for row, function in functions.items()
            }
    print_table("Commands and calls", columns)


def run_command(command_line, directory, expected_status=0):
    process = subprocess.run([sys.executable, "-m", "spvls", *command_line.split()], cwd=directory, capture_output=True)
    assert process.returncode == expected_status or command_line.startswith("fmt"), process.stdout + process.stderr
