"""Applies `--ignore`, `--syntax-only` and suppression comments to a module's diagnostics."""

from collections.abc import Iterable

from .model import Module, TokenSpan, UnresolvedDiagnostic
from .model.settings import BAD_SETTING
from .model.suppressions import Suppression
from .support.diagnostics import INTERNAL_ERROR, Code
from .support.discovery import describe_unknown_code, find_code
from .syntax import codes as syntax_codes
from .syntax.decoder import RAW_WORDS

UNMET_EXPECTATION = Code(
    "unmet-expectation",
    "A `; spvls: expect[CODE]` comment names a diagnostic that its instruction or module does not have. "
    "A test that is invalid on purpose no longer has the error that it was written for.",
)

SYNTAX_CODES = frozenset(
    [RAW_WORDS, INTERNAL_ERROR, *(value for value in vars(syntax_codes).values() if isinstance(value, Code))]
)
"""The codes that `--syntax-only` reports."""


class DiagnosticFilter:
    """The suppressions of a module. Discard it after an edit."""

    def __init__(self, module: Module) -> None:
        self._module = module
        self._index = module.directives.suppressions
        self._tracked = self._index.find_tracked()
        self.ignored_code_names = {
            *module.settings.options.ignore,
            *(suppression.code_name for suppression in self._tracked if not suppression.instructions),
        }
        """The codes that are suppressed throughout the module."""

    def is_suppressed(self, diagnostic: UnresolvedDiagnostic) -> bool:
        return diagnostic.code.name in self.ignored_code_names or bool(self._find_instruction_suppressions(diagnostic))

    def filter_and_verify(self, diagnostics: list[UnresolvedDiagnostic]) -> list[UnresolvedDiagnostic]:
        """Return the unsuppressed `diagnostics`, and an error for each invalid or unmet suppression, in text order.

        `diagnostics` must be all those of the module.
        """
        if not (self.ignored_code_names or self._index.may_have_suppressions):
            return diagnostics
        retained = [diagnostic for diagnostic in diagnostics if not self.is_suppressed(diagnostic)]
        if not self._tracked:
            return retained
        errors = [error for error in self._verify_suppressions(diagnostics) if not self.is_suppressed(error)]
        return sorted([*errors, *retained], key=lambda diagnostic: diagnostic.span.sort_key)

    def _find_instruction_suppressions(self, diagnostic: UnresolvedDiagnostic) -> list[Suppression]:
        # A diagnostic about the whole module is shown on its first instruction.
        inst = diagnostic.span.instruction or next(iter(self._module.instructions), None)
        suppressions = self._index.find_for_instruction(inst) if inst else []
        return [suppression for suppression in suppressions if suppression.code_name == diagnostic.code.name]

    def _verify_suppressions(self, diagnostics: list[UnresolvedDiagnostic]) -> Iterable[UnresolvedDiagnostic]:
        reported_codes = {diagnostic.code for diagnostic in diagnostics}
        reported_codes.update(error.code for error in self._module.directives.errors)
        met = {suppression for item in diagnostics for suppression in self._find_instruction_suppressions(item)}
        for suppression in self._tracked:
            comment, code_name, is_expectation, instructions = suppression
            span = TokenSpan(instructions[-1] if instructions else None)
            code = find_code(code_name)
            is_met = suppression in met if instructions else code in reported_codes
            if code is None:
                yield UnresolvedDiagnostic(BAD_SETTING, describe_unknown_code(code_name), span, comment=comment)
            elif is_expectation and not is_met and self._is_checked(code):
                message = f"Expected {code_name}, but {'this instruction' if instructions else 'the module'} has none"
                yield UnresolvedDiagnostic(UNMET_EXPECTATION, message, span, comment=comment)

    def _is_checked(self, code: Code) -> bool:
        """Whether the current settings run the check that reports `code`. Hints are never part of a check."""
        settings = self._module.settings
        if code.severity == "hint" or (code.name.startswith("wgsl-") and not settings.env.is_webgpu):
            return False
        return code in SYNTAX_CODES or not settings.options.syntax_only
