"""The whole-module rewrites. Editors list actions on each cursor move, so edits are computed only on request."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from ...model import Module
from ..common.edits import TextEdit
from ..document import Document, Stream
from . import naming, sections, unused_declarations


class SourceAction(NamedTuple):
    name: str
    title: str
    is_applicable: Callable[[Document], bool]
    """A fast approximation of whether there are edits."""
    find_blocker: Callable[[Document], str | None]
    """Returns the reason why the edits could lose text or change the module's meaning, or None."""
    compute_edits: Callable[[Module], Iterable[TextEdit | None]]

    def is_available(self, document: Document) -> bool:
        return self.is_applicable(document) and not self.find_blocker(document)

    def iter_edits(self, document: Document) -> Stream[TextEdit]:
        """Call this only if `find_blocker` returns None."""
        return (edit and document.encode_edit(edit) for edit in self.compute_edits(document.module))


SORT_SECTIONS = SourceAction(
    "sortSections",
    "Sort all sections",
    sections.has_misplaced_instructions,
    sections.find_blocker,
    sections.sort_sections,
)
SOURCE_ACTIONS = (
    SORT_SECTIONS,
    SourceAction(
        "nameIds", "Give numeric ids friendly names", naming.has_nameable_ids, naming.find_blocker, naming.name_ids
    ),
    SourceAction(
        "removeUnused",
        "Remove unused declarations",
        unused_declarations.has_unused,
        unused_declarations.find_blocker,
        unused_declarations.remove_unused,
    ),
)
