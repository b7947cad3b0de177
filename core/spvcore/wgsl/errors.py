"""How the translator rejects what WGSL does not support, and the diagnostic codes that several modules report."""

import struct
from collections.abc import Hashable
from typing import NamedTuple

from ..model import Instruction, TokenSpan, UnresolvedDiagnostic
from ..support.diagnostics import Code, FixHint

MALFORMED = Code("wgsl-malformed", "An instruction is malformed or invalid, so it has no meaning to translate.")
LIMIT = Code("wgsl-limit", "The translation would exceed a limit of WGSL or WebGPU on size or nesting.")
UNSUPPORTED_INSTRUCTION = Code("wgsl-instruction", "WGSL has no equivalent of an instruction or one of its operands.")
UNSUPPORTED_TYPE = Code("wgsl-type", "WGSL has no equivalent of a type, such as a double or a pointer used as a value.")
UNSUPPORTED_RESOURCE = Code("wgsl-resource", "WGSL has no equivalent of a kind of buffer, texture or variable.")
UNSUPPORTED_BUILT_IN = Code("wgsl-built-in", "WGSL has no equivalent of a built-in input or output.")
UNSUPPORTED_MODE = Code("wgsl-execution-mode", "WGSL has no equivalent of an execution model or execution mode.")
BAD_SPEC = Code("wgsl-spec", "A specialization constant cannot be an override, or cannot hold its --spec value.")


class ErrorReason(NamedTuple):
    """The contents of a TranslationError, which unlike the exception can be memoized and compared."""

    code: Code
    message: str
    inst: Instruction | None = None
    """None for the instruction being translated."""
    flag: str | None = None
    """The flag that would allow the translation."""
    cause: Hashable = None
    """Reasons with the same cause are reported once. The default is `message`."""

    def to_diagnostic(self, current: Instruction | None = None) -> UnresolvedDiagnostic:
        """`current` is the instruction being translated."""
        fix_hints = (FixHint("flag", self.flag),) if self.flag else ()
        span, cause = TokenSpan(self.inst or current), self.cause or self.message
        return UnresolvedDiagnostic(self.code, self.message, span, fix_hints=fix_hints, cause=cause)


class TranslationError(Exception):
    """`message` says what is not supported, and then, after a semicolon, what to do about it."""

    def __init__(
        self,
        code: Code,
        message: str,
        inst: Instruction | None = None,
        flag: str | None = None,
        cause: Hashable = None,
    ) -> None:
        self.reason = ErrorReason(code, message, inst, flag, cause)


RECOVERABLE_ERRORS = (
    TranslationError,
    ArithmeticError,
    AssertionError,
    AttributeError,
    LookupError,
    NameError,
    RuntimeError,
    StopIteration,
    TypeError,
    ValueError,
    struct.error,
)
"""What translating an instruction can raise. Pass a caught one to `QueryDatabase.describe_failure`.

The translator runs on half-typed text but is not a second validator: it assumes that operands are as the specification
requires, so one that is not, such as a label in place of a vector, raises a built-in exception.
"""


def get_error_reason(failure: Exception) -> ErrorReason:
    """Describe `failure`, assuming that the module may be invalid."""
    if isinstance(failure, TranslationError):
        return failure.reason
    if isinstance(failure, RecursionError):
        message = "An operand is defined by itself, or by too long a chain of instructions; shorten the chain"
        return ErrorReason(LIMIT, message)
    return ErrorReason(MALFORMED, "This instruction has invalid operands; fix them to translate it")


def make_malformed_error(subject: str, inst: Instruction | None = None) -> TranslationError:
    """`subject` is a sentence that says what is invalid."""
    return TranslationError(MALFORMED, f"{subject}; fix the module's errors to translate it", inst)
