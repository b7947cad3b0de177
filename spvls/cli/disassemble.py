"""`spvls dis`: disassembles a module. Assembly text is assembled first, and a hex dump is read as a binary."""

from argparse import Namespace
from pathlib import Path

from spvcore import Analysis, Error, Options, binary
from spvcore.binary.reader import BAD_BINARY
from spvcore.support.diagnostics import make_file_error
from spvcore.support.messages import truncate_text
lazy from spvcore.embedding import find_format
lazy from spvcore.embedding.regions import RegionKind
lazy from spvcore.embedding.word_lists import NumberError, WordList

from .. import files, project
from ..outputs import is_regular_file, write_outputs
from ..stdio import STDIO_NAME, get_stdout
from .assemble import assemble_with_warnings
from .excerpts import report_diagnostics
from .exit_status import EXIT_INVALID_INPUT, EXIT_SUCCESS
from .failures import report_failure
from .overlaps import reject_overlapping_files


def run_command(arguments: Namespace) -> int:
    name = arguments.file
    reject_overlapping_files([name], [arguments.output])
    analysis = None
    try:
        data = files.read_bytes(name)
        project_options = project.load_options(Path(name))
        options = arguments.options.with_defaults(project_options)
        if not files.is_binary(name, data):
            source = files.decode_text(data)
            if _is_hex_dump(source):
                data = _parse_hex_dump(source)
            else:
                analysis = Analysis(source, arguments.options, project_options)
                data = assemble_with_warnings(name, analysis)
        text = binary.disassemble(data, _resolve_color(options, arguments))
    except Error as error:
        report_diagnostics(name, error.diagnostics, analysis)
        return EXIT_INVALID_INPUT
    # Assembled text can end inside an instruction too, through raw words.
    truncation = binary.find_truncation(data)
    if truncation and is_regular_file(arguments.output):
        report_failure(f"{arguments.output} was not replaced; without -o, the partial disassembly goes to stdout")
    else:
        write_outputs([(arguments.output, files.encode_text(text))])
    if truncation:
        report_diagnostics(name, truncation.diagnostics, None)
        return EXIT_INVALID_INPUT
    return EXIT_SUCCESS


def _is_hex_dump(text: str) -> bool:
    return any(region.kind is RegionKind.BINARY for region in find_format("", text).iter_regions(text, 0))


def _parse_hex_dump(text: str) -> bytes:
    try:
        return WordList(text).data
    except NumberError as error:
        line_number = text.count("\n", 0, error.start) + 1
        token = truncate_text(text[error.start : error.stop])
        raise make_file_error(BAD_BINARY, f"'{token}' on line {line_number} is not a word or byte") from None


def _resolve_color(options: Options, arguments: Namespace) -> Options:
    """As in spirv-dis, the last color flag applies, a terminal has color by default, and an `-o` file never has it."""
    color_flags = [flag for flag in getattr(arguments, "flags", ()) if flag in ("--color", "--no-color")]
    if arguments.output != STDIO_NAME:
        is_colored = False
    elif color_flags:
        is_colored = color_flags[-1] == "--color"
    else:
        is_colored = not options.no_color and (options.color or get_stdout().isatty())
    return Options(color=is_colored, no_color=False).with_defaults(options)
