"""The result of a draw."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Framebuffer:
    colors: NDArray[np.float32]  # By target, row from the top, column and channel.
    depth: NDArray[np.float32]  # By row and column.

    @classmethod
    def from_attachments(cls, attachments: Sequence[bytes], size: int) -> Framebuffer:
        *colors, depth = attachments
        return cls(
            np.frombuffer(b"".join(colors), np.float32).reshape(-1, size, size, 4),
            np.frombuffer(depth, np.float32).reshape(size, size),
        )
