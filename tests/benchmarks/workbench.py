"""Benchmarks the work on a binary: opening, comparing, refactoring and saving it, through each interface."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import spvcore
from spvcore import ide
from tests.support.lsp import LspClient
from tests.support.programs import run_spirv_opt

from .session import make_position
from .timing import SHADERS, SMALL, format_milliseconds, get_module_text, measure_median_seconds, print_table

_ROUND_TRIP = spvcore.Options(round_trip=True)
_OPCODES_BY_REFACTORING = {
    "foldBranch": "OpBranchConditional",
    "replaceUses": "OpFAdd",
    "replaceWithUndef": "OpFAdd",
    "keepDependencies": "OpStore",
}


def benchmark_workbench():
    columns = {}
    for size in (SMALL, SHADERS, "One function of 10k"):
        data = spvcore.assemble(get_module_text(size))
        with tempfile.TemporaryDirectory() as directory, LspClient() as client:
            old, new = Path(directory, "old.spv"), Path(directory, "new.spv")
            old.write_bytes(data)
            new.write_bytes(run_spirv_opt(data, "--merge-blocks", "--ssa-rewrite", "--compact-ids"))
            client.initialize(capabilities={"workspace": {"applyEdit": True}})
            text = spvcore.disassemble(data, _ROUND_TRIP)
            functions = _build_requests(client, text, old, new) | {
                "`spvls diff`": partial(_run_command, "diff", old, new),
                "`spvls diff --wgsl`": partial(_run_command, "diff", "--wgsl", old, new),
                "`spvls as old.spv`": partial(_run_command, "as", old, "-o", "-"),
                "`disassemble` for a round trip": partial(spvcore.disassemble, data, _ROUND_TRIP),
                "`assemble` of that text": partial(spvcore.assemble, text),
            }
            columns[size] = {
                row: format_milliseconds(measure_median_seconds(function)) for row, function in functions.items()
            }
    print_table("A binary", columns)


def _run_command(*arguments):
    process = subprocess.run([sys.executable, "-m", "spvls", *arguments], capture_output=True)
    assert process.stdout, process.stderr


def _build_requests(client, text, old, new):
    """The client does not apply the edits that it receives, so each request can be repeated."""
    buffer = client.open_document(text, old.as_uri())
    assert buffer.wait_for_errors() == []
    command = partial(partial, client.execute_command)
    whole_file = {"start": make_position(0, 0), "end": make_position(text.count("\n"), 0)}
    # An opened binary keeps its numeric ids.
    actions = [action for action in ide.SOURCE_ACTIONS if action.name != "nameIds"]
    return {
        "Disassemble for the editor": command("spvls.disassemble", buffer.uri),
        "Save": command("spvls.saveBinary", old.with_stem("saved").as_uri(), text),
        "Go to an id": command("spvls.locate", buffer.uri, "%20"),
        "All inlay hints": partial(buffer.request_feature, "inlayHint", range=whole_file),
        "Compare": command("spvls.compare", buffer.uri, new.as_uri()),
        "Compare WGSL": command("spvls.compare", buffer.uri, new.as_uri(), "wgsl"),
        **{action.title: command(f"spvls.{action.name}", buffer.uri) for action in actions},
        **{f"`{arguments[2]}`": command("spvls.refactor", *arguments) for arguments in _iter_refactorings(buffer)},
    }


def _iter_refactorings(buffer):
    """Yield the arguments of the first offer of each refactoring."""
    lines = buffer.text.split("\n")
    for name, opcode in _OPCODES_BY_REFACTORING.items():
        positions = (make_position(index, 0) for index, line in enumerate(lines) if opcode in line)
        offers = (
            command["arguments"]
            for position in positions
            for command in buffer.request_feature(
                "codeAction", range={"start": position, "end": position}, context={"diagnostics": []}
            )
        )
        yield next(arguments for arguments in offers if name in arguments)
