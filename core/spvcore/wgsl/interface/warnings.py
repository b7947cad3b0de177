"""Warns about what a program needs beyond a default WebGPU device."""

from collections.abc import Iterator

from ...model import Instruction, TokenSpan, UnresolvedDiagnostic
from ...support.diagnostics import Code, FixHint
from ..query import QueryDatabase, ResultCache
from .features import find_feature_uses
from .limits import LIMITS, find_exceeded_limits
from .program import LinkedProgram

REQUIRED_LIMIT = Code("wgsl-required-limit", "The shader needs a WebGPU limit above its default.", "warning")
REQUIRED_FEATURE = Code("wgsl-required-feature", "The shader needs an optional WebGPU feature.", "warning")
REQUIRED_LANGUAGE_EXTENSION = Code(
    "wgsl-language-extension", "The WGSL uses a language extension that not every browser has.", "warning"
)


def check_requirements(
    database: QueryDatabase, program: LinkedProgram, cache: ResultCache
) -> Iterator[UnresolvedDiagnostic]:
    for name, inst, subject, workaround, is_language_extension, flag in find_feature_uses(database, program, cache):
        if is_language_extension:
            code, need = REQUIRED_LANGUAGE_EXTENSION, f"the WGSL extension {name}, which not every browser has;"
        else:
            code, need = REQUIRED_FEATURE, f"the optional WebGPU feature {name}; request it, or"
        fix_hints = (FixHint("flag", flag),) if flag else ()
        message = f"{subject} needs {need} {workaround}"
        yield UnresolvedDiagnostic(code, message, _get_span(inst), fix_hints=fix_hints, cause=(name, inst))
    exceeded_limits = cache.map_results(find_exceeded_limits, program.entry_points)
    for entry_point, uses in zip(program.entry_points, exceeded_limits, strict=True):
        for name, value, inst, reason in uses:
            default, workaround = LIMITS[name]
            message = f"{reason}, which needs {name} of {value}, above WebGPU's default of {default}"
            span = _get_span(inst or entry_point.function.origin)
            advice = f"request that limit, or {workaround}"
            yield UnresolvedDiagnostic(REQUIRED_LIMIT, f"{message}; {advice}", span, cause=(name, value, span))


def _get_span(inst: Instruction | None) -> TokenSpan:
    return TokenSpan.from_result(inst) if inst else TokenSpan(None)
