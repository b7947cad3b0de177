"""Finds the input files of a command, and loads each into an `Analysis`."""

from collections.abc import Collection, Iterable
from pathlib import Path

from spvcore import Analysis, Error, OptionError, Options, binary
from spvcore.grammar import activate_grammar

from .. import files, project
from .selection import FileSelection


def expand_paths(paths: Iterable[str], suffixes: Collection[str]) -> list[str]:
    """Return `paths` without duplicates, and with each directory replaced by its files that have one of `suffixes`."""
    return FileSelection(paths, suffixes).paths


def analyze_file(name: str, options: Options) -> Analysis:
    """Load the file `name`, disassembling it if it is a binary. `options` take precedence over its spvls.toml.

    Raises OSError, OptionError for an invalid spvls.toml, and spvcore.Error for a malformed binary.
    """
    return analyze_bytes(name, files.read_bytes(name), options)


def analyze_bytes(name: str, data: bytes, options: Options) -> Analysis:
    """Like `analyze_file`, where `data` is the content of the file `name`."""
    project_options = project.load_options(Path(name))
    if files.is_binary(name, data):
        effective_options = options.with_defaults(project_options)
        activate_grammar(effective_options.grammar)
        reader = binary.BinaryReader(data)
        # A round trip keeps an invalid header.
        error = reader.find_truncation() if options.round_trip else reader.find_error(effective_options.max_id_bound)
        if error:
            raise error
        analysis = Analysis(
            binary.disassemble(data, Options(grammar=effective_options.grammar, round_trip=options.round_trip)),
            options,
            project_options,
        )
        analysis.module.mark_as_disassembly()
        analysis.source_binary = data
    else:
        analysis = Analysis(files.decode_text(data), options, project_options)
    if linked_options := load_linked_module(name, options, [analysis]):
        analysis.module.set_options(linked_options, project_options)
    return analysis


def load_linked_module(name: str, options: Options, analyses: Iterable[Analysis]) -> Options | None:
    """Return `options` with the `linked_module` that the modules of the file `name` ask for, or None if none does."""
    if options.link_with is not None:
        try:
            text = files.decode_module(files.read_bytes(str(Path(options.link_with).absolute())))
        except Error as error:
            raise OptionError(f"--link-with {options.link_with}: {error.diagnostics[0].message}") from None
        return Options(linked_module=text).with_defaults(options)
    modules = (analysis.module.run_pending_updates() for analysis in analyses if not analysis.input_error)
    linked_names = {linked_name for module in modules if (linked_name := module.settings.options.link_with)}
    if len(linked_names) > 1:
        raise OptionError(f"{name}: the modules of one file must pass the same file to --link-with")
    if not linked_names:
        return None
    return Options(linked_module=project.read_linked_module(Path(name), *linked_names)).with_defaults(options)
