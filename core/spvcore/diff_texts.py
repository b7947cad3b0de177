"""The two texts that show how a pair of modules differ, for `spvls diff` and the editors' diff views."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from .analysis import Analysis
from .binary.assembler import require_assemblable
from .support.cancellation import CancellationCheck, is_never_cancelled
from .support.diagnostics import Error
from .support.steps import Steps
lazy from . import comparison


class IncomparableModule(Exception):
    """The module of `analysis` cannot be assembled or translated, because of `error`."""

    def __init__(self, analysis: Analysis, error: Error) -> None:
        super().__init__(error)
        self.analysis = analysis
        self.error = error


def build_diff_texts(
    old: Analysis, new: Analysis, as_wgsl: bool, is_cancelled: CancellationCheck = is_never_cancelled
) -> Steps[tuple[str, str]]:
    """Both texts use the ids of `old`. Raises IncomparableModule."""
    for analysis in (old, new):
        while not (analysis.input_error or analysis.module.is_up_to_date):
            analysis.module.run_step()
            yield
        with _attribute_errors(analysis):
            if analysis.input_error:
                raise analysis.input_error
            require_assemblable(analysis.module)
        yield
    if not as_wgsl:
        return (yield from comparison.build_listings(old.module, new.module))
    with _attribute_errors(old):
        old_code = yield from _translate(old, is_cancelled)
    # Unnamed values are named by their ids, so both translations must use the same ones.
    renamed = Analysis((yield from comparison.rename_ids(old.module, new.module)), new.module.settings.options)
    with suppress(Error):
        return old_code, (yield from _translate(renamed, is_cancelled))
    # Only the original has the user's own lines and names for the errors.
    with _attribute_errors(new):
        return old_code, (yield from _translate(new, is_cancelled))


def _translate(analysis: Analysis, is_cancelled: CancellationCheck) -> Steps[str]:
    yield from analysis.iter_translation_steps(is_cancelled)
    return analysis.to_wgsl().code


@contextmanager
def _attribute_errors(analysis: Analysis) -> Iterator[None]:
    try:
        yield
    except Error as error:
        raise IncomparableModule(analysis, error) from None
