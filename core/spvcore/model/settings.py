"""A module's effective options, target environment and SPIR-V version.

A *directive* is a comment that sets some of these: `; spvls: FLAGS`, a `; Version:` header, or a `; RUN:` line that
passes flags to spirv-as or spirv-val.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..config.environments import ENVIRONMENTS, LATEST_VERSION, UNIVERSAL, Environment
from ..config.options import FLAGS, OptionError, Options
from ..grammar import Version
from ..support.diagnostics import Code
from ..support.messages import find_closest_match
from ..syntax.buffer import Splice
from ..syntax.lexer import Token
from .incremental.source import SourceIndex
from .run_lines import parse_run_lines
from .suppressions import SUPPRESSION_CLAUSE, SuppressionIndex

BAD_SETTING = Code(
    "bad-setting",
    "A `; spvls:` comment has an invalid flag or diagnostic code, or a `; Version:` header names a version that does "
    "not exist. The comment is not applied, so the module may be checked against the wrong rules.",
)
QUESTIONABLE_SETTING = Code(
    "questionable-setting",
    "A `; spvls:` comment or `; Version:` header is misspelled, misplaced or overridden. "
    "The module may be checked with other settings than the comment suggests.",
    "warning",
)

_DIRECTIVE = re.compile(
    # A comment with suppressions and no flag sets nothing; any text after them is their reason.
    rf";\s*(?!spvls:(?:\s*{SUPPRESSION_CLAUSE.pattern})++(?!\s*--\w))"
    r"(?:(spvls|RUN|Version):"
    # A misspelled keyword counts only before a flag or a lone version number, so that prose does not match.
    r"|(?i:(spvls)\s*:?\s*(?=--\w)|(version)\s*:?\s*(?=1\.\d\s*$)))(.*)"
)
_VERSION_NUMBER = re.compile(r"\s*(\d+\.\d+|0x[0-9a-f]{8})(.*)")
VERSIONS = sorted({env.spirv_version for env in ENVIRONMENTS.values()})
_VERSIONS_BY_NAME = {str(version): version for version in VERSIONS}


class ModuleSettings(NamedTuple):
    options: Options = Options()
    env: Environment = UNIVERSAL
    version: Version = LATEST_VERSION
    is_version_assumed: bool = True
    """Neither a `; Version:` header nor a target environment sets `version`."""
    fallback_spec_ids: frozenset[int] = frozenset()
    """The SpecIds that only the fallback options set. Those cover many modules, so this one need not have them."""


class DirectiveDiagnostic(NamedTuple):
    comment: Token
    code: Code
    message: str


class _Directive(NamedTuple):
    comment: Token
    kind: str
    text: str
    is_well_formed: bool

    @property
    def version(self) -> Version | None:
        """As in spirv-as, any text may follow the number."""
        number = _VERSION_NUMBER.match(self.text)
        return _VERSIONS_BY_NAME.get(number[1]) if number else None


class DirectiveIndex:
    """Tracks the directives in a document, and resolves them to `ModuleSettings`."""

    def __init__(self, source: SourceIndex) -> None:
        self._source = source
        self._order_keys: set[int] = set()
        self.errors: list[DirectiveDiagnostic] = []
        self.header: Token | None = None
        """The `; Version:` comment."""
        self.is_disassembly = False
        self.binary_version: Version | None = None
        """The version of a binary that was loaded without text."""
        self.assembler_target: Environment | None = None
        """The environment that a host file assembles the module for. It acts like that of a `; RUN: spirv-as` line."""
        self.suppressions = SuppressionIndex(source)

    def record_splice(self, splice: Splice) -> None:
        self.suppressions.record_splice(splice)
        lines = self._source.buffer.lines
        keys = self._source.buffer.order_keys
        span = range(splice.start, splice.stop)
        self._order_keys.update(
            keys[index] for index in span if ";" in lines[index] and _DIRECTIVE.search(lines[index])
        )

    def resolve_settings(self, options_override: Options, fallback: Options) -> ModuleSettings:
        """`options_override` takes precedence over the directives, and those over `fallback`."""
        self.errors = []
        comment_options = Options()
        run_lines: list[str] = []
        version_comments: list[_Directive] = []
        for directive in self._find_directives():
            if directive.kind == "spvls":
                comment_options = comment_options.with_defaults(self._parse_flags(directive))
            elif directive.kind == "RUN":
                run_lines.append(directive.text)
            else:
                version_comments.append(directive)
        run_line_options, assembler_target = parse_run_lines(tuple(run_lines))
        if self.assembler_target and not assembler_target:
            assembler_target = self.assembler_target
            run_line_options = run_line_options.with_defaults(Options(target_env=assembler_target))
        explicit_options = options_override.with_defaults(comment_options).with_defaults(run_line_options)
        options = explicit_options.with_defaults(fallback)
        fallback_spec_ids = frozenset(dict(options.spec).keys() - dict(explicit_options.spec).keys())
        env = options.target_env or UNIVERSAL
        header = self._read_header(version_comments) or self.binary_version
        if assembler_target:
            version = assembler_target.spirv_version
        else:
            version = self._clamp_version(header or env.spirv_version, env)
            self._report_ignored_versions(version_comments, header or version)
        self.errors.sort(key=lambda error: error.comment.line)
        is_explicit = assembler_target or header or (options.target_env and not env.is_webgpu)
        return ModuleSettings(options, env.resolve_for_version(version), version, not is_explicit, fallback_spec_ids)

    def _parse_flags(self, directive: _Directive) -> Options:
        tokens = SUPPRESSION_CLAUSE.sub(" ", directive.text).split()
        try:
            options = _parse_comment_flags(tokens)
        except OptionError as error:
            if directive.is_well_formed:
                self._add_diagnostic(directive.comment, BAD_SETTING, str(error))
            elif (flag := tokens[0].partition("=")[0]) in FLAGS or find_closest_match(flag, FLAGS.keys()):
                message = f"This comment is ignored: it must begin with `; spvls:`, and {error}"
                self._add_diagnostic(directive.comment, QUESTIONABLE_SETTING, message)
            return Options()
        if not directive.is_well_formed:
            message = "These flags apply, but the comment should begin with `; spvls:`, in lowercase and with a colon"
            self._add_diagnostic(directive.comment, QUESTIONABLE_SETTING, message)
        return options

    def _read_header(self, directives: list[_Directive]) -> Version | None:
        """Set `header` to the first leading directive with a valid version, or else the first; return its version."""
        headers = [
            directive for directive in directives if directive.is_well_formed and self._is_leading(directive.comment)
        ]
        header = min(headers, key=lambda directive: directive.version is None, default=None)
        self.header = header and header.comment
        if header and header.version is None:
            number = _VERSION_NUMBER.match(header.text)
            reason = f"There is no SPIR-V {number[1]}" if number else "This header does not begin with a version"
            # With other text, it may be the author's own version and not SPIR-V's.
            code = BAD_SETTING if number and not number[2].strip() else QUESTIONABLE_SETTING
            self._add_diagnostic(header.comment, code, f"{reason}; valid versions are 1.0 to {LATEST_VERSION}")
        return header and header.version

    def _clamp_version(self, version: Version, env: Environment) -> Version:
        """Return `version`, capped at the version of `env` as spirv-as does. A disassembled binary is not capped."""
        if version <= env.spirv_version or self.header is None or self.is_disassembly:
            return version
        message = f"{env} supports at most SPIR-V {env.spirv_version}, so the module has that version and not {version}"
        self._add_diagnostic(self.header, QUESTIONABLE_SETTING, message)
        return env.spirv_version

    def _report_ignored_versions(self, directives: list[_Directive], effective_version: Version) -> None:
        for directive in directives:
            if directive.version not in (None, effective_version):
                message = (
                    f"This comment is ignored: only the first `; Version: {directive.version}` before any instruction "
                    "sets the version"
                )
                self._add_diagnostic(directive.comment, QUESTIONABLE_SETTING, message)

    def _add_diagnostic(self, comment: Token, code: Code, message: str) -> None:
        self.errors.append(DirectiveDiagnostic(comment, code, message))

    def iter_comments(self) -> Iterator[tuple[Token, str, str]]:
        """Yield each well-formed directive's comment, its keyword (spvls, RUN or Version), and the text after it."""
        return (directive[:3] for directive in self._find_directives() if directive.is_well_formed)

    def _find_directives(self) -> Iterator[_Directive]:
        buffer = self._source.buffer
        lines = {buffer.get_line_number(key) for key in self._order_keys}
        self._order_keys = {buffer.order_keys[line] for line in lines if _DIRECTIVE.search(buffer.lines[line])}
        for line in sorted(map(buffer.get_line_number, self._order_keys)):
            # Only the lexer can distinguish a comment from a line inside a multiline string.
            for comment in self._source.get_logical_line(line).comments:
                if comment.line == line and (match := _DIRECTIVE.match(";" + comment.text.lstrip(";"))):
                    kind = match[1] or ("spvls" if match[2] else "Version")
                    yield _Directive(comment, kind, match[4], is_well_formed=bool(match[1]))

    def _is_leading(self, comment: Token) -> bool:
        source = self._source
        return not source.instructions or comment.line < source.get_tokens(source.instructions[0])[0].line


def _parse_comment_flags(tokens: list[str]) -> Options:
    if tokens and (keyword := re.match("ignore|expect", tokens[0])):
        raise OptionError(f"{keyword[0]} takes diagnostic codes in brackets, as in {keyword[0]}[undefined-id]")
    # Parsing this flag reads a directory, which the text being checked must not choose.
    if any(token.partition("=")[0] == "--grammar" for token in tokens):
        raise OptionError("--grammar cannot be set in a comment; use the command line or spvls.toml")
    return Options.from_flags(tokens)
