"""The two texts that an editor's diff view shows for a pair of modules."""

from ..diff_texts import build_diff_texts
from ..support.cancellation import CancellationCheck
from ..support.steps import Steps
from .document import Document


def compare_documents(
    old: Document, new: Document, as_wgsl: bool, is_cancelled: CancellationCheck
) -> Steps[tuple[str, str]]:
    """Both texts use the ids of `old`. Raises IncomparableModule."""
    return build_diff_texts(old.analysis, new.analysis, as_wgsl, is_cancelled)
