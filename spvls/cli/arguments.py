"""Defines the commands and their flags, and parses the command line."""

import argparse
from collections.abc import Iterable, Sequence
from typing import Any

from spvcore import Options
from spvcore.config.options import (
    CHECK_FLAGS,
    DISASSEMBLER_FLAGS,
    GRAMMAR_FLAG,
    TARGET_FLAGS,
    TRANSLATOR_FLAGS,
    VALIDATOR_FLAGS,
    Flag,
)

from .. import __version__

_DESCRIPTION = "A language server, assembler, validator and WGSL translator for SPIR-V. With no command, serves LSP."
_FILE_HELP = "an assembly or .spv file, or - for stdin"
_OPTIONAL_FILE_HELP = f"{_FILE_HELP}, which is the default"
_FORCE_EXCLUDE_HELP = "apply the exclude globs of spvls.toml to each PATH itself too"
_OUTPUT_HELP = "the output file; stdout by default"


def parse_arguments(argv: Sequence[str]) -> argparse.Namespace:
    """Return a namespace that also has `module_name`, the command's module, and `options`, from the engine's flags."""
    arguments = _build_parser().parse_args(argv)
    arguments.options = Options.from_flags(getattr(arguments, "flags", ()))
    return arguments


def _build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="spvls", description=_DESCRIPTION, allow_abbrev=False)
    _add_version_flag(parser)
    parser.add_argument("--stdio", action="store_true", help="serve LSP on stdin and stdout, which is the default")
    # Editors pass this to any server that they start; the `initialize` request has the same process id.
    parser.add_argument("--clientProcessId", help=argparse.SUPPRESS)
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", parser_class=_CommandParser)

    def add_command(name: str, module_name: str, summary: str, flags: Iterable[Flag] = ()) -> argparse.ArgumentParser:
        description = summary[0].upper() + summary[1:]
        command = commands.add_parser(name, help=summary, description=description, allow_abbrev=False)
        command.set_defaults(module_name=module_name)
        _add_version_flag(command)
        _add_engine_flags(command, flags)
        return command

    check_flags = [*TARGET_FLAGS, *CHECK_FLAGS, *VALIDATOR_FLAGS, *TRANSLATOR_FLAGS]
    check = add_command("check", "check", "report every error in files and directories", check_flags)
    check.add_argument("paths", nargs="+", metavar="PATH", help=f"a directory, {_FILE_HELP}")
    check.add_argument(
        "--format",
        choices=["text", "concise", "json", "sarif"],
        default="text",
        help="the output format; text by default",
    )
    check.add_argument("-q", "--quiet", action="store_true", help="print only errors: no warnings, progress or summary")
    check.add_argument("--force-exclude", action="store_true", help=_FORCE_EXCLUDE_HELP)

    wgsl_flags = [*TARGET_FLAGS, *TRANSLATOR_FLAGS, *VALIDATOR_FLAGS]
    wgsl = add_command("wgsl", "wgsl", "translate modules to WGSL", wgsl_flags)
    wgsl.add_argument("paths", nargs="+", metavar="PATH", help=f"{_FILE_HELP}; with --output-dir, also a directory")
    wgsl.add_argument("-o", dest="output", metavar="OUT", help=_OUTPUT_HELP)
    wgsl.add_argument(
        "--output-dir", dest="output_directory", metavar="DIR", help="write a .wgsl and a .json file for each input"
    )
    wgsl.add_argument("--source-map", metavar="OUT.map", help="also write a Source Map v3")
    wgsl.add_argument("--source-maps", action="store_true", help="with --output-dir, also write .wgsl.map files")
    wgsl.add_argument("--interface", metavar="OUT.json", help="also write the entry points, bindings and overrides")
    wgsl.add_argument(
        "--partial", action="store_true", help="continue after errors, with a comment for each untranslated instruction"
    )

    validate = add_command("val", "validate", "validate as spirv-val does", [*TARGET_FLAGS, *VALIDATOR_FLAGS])
    validate.add_argument(
        "paths", nargs="*", default=["-"], metavar="PATH", help=f"a directory of .spv files, {_OPTIONAL_FILE_HELP}"
    )

    assemble = add_command("as", "assemble", "assemble as spirv-as does", TARGET_FLAGS)
    assemble.add_argument("file", nargs="?", default="-", metavar="FILE", help=_OPTIONAL_FILE_HELP)
    assemble.add_argument(
        "-o",
        dest="output",
        metavar="OUT",
        default="out.spv",
        help="the output file, or - for stdout; out.spv by default",
    )

    disassemble_flags = [*DISASSEMBLER_FLAGS, GRAMMAR_FLAG]
    disassemble = add_command("dis", "disassemble", "disassemble as spirv-dis does", disassemble_flags)
    disassemble.add_argument("file", nargs="?", default="-", metavar="FILE", help=_OPTIONAL_FILE_HELP)
    disassemble.add_argument("-o", dest="output", metavar="OUT", default="-", help=_OUTPUT_HELP)

    diff = add_command("diff", "diff", "compare two modules, whatever their ids", [*TARGET_FLAGS, *TRANSLATOR_FLAGS])
    diff.add_argument("old", metavar="OLD", help=_FILE_HELP)
    diff.add_argument("new", metavar="NEW", help=_FILE_HELP)
    diff.add_argument("--wgsl", action="store_true", help="compare their translations to WGSL")

    fmt = add_command("fmt", "fmt", "format files in place, with the alignment of spirv-dis")
    fmt.add_argument("paths", nargs="+", metavar="PATH", help="a directory, an assembly file, or - for stdin to stdout")
    fmt.add_argument("--check", action="store_true", help="change nothing; list the files that would change")
    fmt.add_argument("--force-exclude", action="store_true", help=_FORCE_EXCLUDE_HELP)
    return parser


class _CommandParser(argparse.ArgumentParser):
    """Accepts flags between files. The top-level parser cannot, as argparse does not support that with subcommands."""

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        return self.parse_known_intermixed_args(args, namespace)


def _add_version_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--version", action="version", version=f"spvls {__version__}")


def _add_engine_flags(command: argparse.ArgumentParser, flags: Iterable[Flag]) -> None:
    group = command.add_argument_group("settings")
    for flag in flags:
        help_text = flag.help.replace("%", "%%")
        if flag.parse:
            group.add_argument(flag.name, action=_EngineFlagAction, metavar=flag.metavar, help=help_text)
        else:
            group.add_argument(flag.name, action=_EngineFlagAction, nargs=0, help=help_text)


class _EngineFlagAction(argparse.Action):
    """Appends a flag and any value to `namespace.flags`, for `Options.from_flags` to parse."""

    def __call__(self, parser: Any, namespace: argparse.Namespace, values: Any, option_string: Any = None) -> None:
        namespace.flags = [*getattr(namespace, "flags", ()), option_string]
        if self.nargs != 0:
            namespace.flags.append(values)
