"""Decides when the garbage collector runs. A module has millions of objects, so a full collection delays typing."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_YOUNG_GENERATION_THRESHOLD = 20_000
_MIN_OBJECT_COUNT_TO_FREEZE = 50_000
_FREEZES_PER_COLLECTION = 5
_CLOSED_CHARACTERS_PER_COLLECTION = 500_000


class GcPolicy:
    def __init__(self) -> None:
        self._suspension_count = 0
        self._freeze_count = 0
        self._closed_character_count = 0
        gc.set_threshold(_YOUNG_GENERATION_THRESHOLD)
        gc.freeze()
        gc.enable()

    @property
    def is_suspended(self) -> bool:
        return self._suspension_count > 0

    @contextmanager
    def suspend_collection(self) -> Iterator[None]:
        """Disable collection during work that allocates long-lived objects, and then freeze them if they are many."""
        self._suspension_count += 1
        gc.disable()
        try:
            yield
        finally:
            self._suspension_count -= 1
            if not self.is_suspended:
                if gc.get_count()[0] > _MIN_OBJECT_COUNT_TO_FREEZE:
                    self._freeze_count += 1
                    gc.freeze()
                gc.enable()

    def record_closed_document(self, character_count: int) -> None:
        self._closed_character_count += character_count

    def collect_if_needed(self) -> None:
        """Free unreachable frozen objects, once there may be enough of them to justify the pause."""
        if (
            self._freeze_count >= _FREEZES_PER_COLLECTION
            or self._closed_character_count >= _CLOSED_CHARACTERS_PER_COLLECTION
        ):
            self._freeze_count = self._closed_character_count = 0
            gc.unfreeze()
            gc.collect()
            gc.freeze()
