"""Caches a whole-document result in chunks of lines, so that an edit invalidates only the chunks that it affects."""

from bisect import bisect_left
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from math import inf

from ...model import ChangeKind, Changes, Instruction, Module, get_order_key

INSTRUCTIONS_PER_CHUNK = 40
MAX_INCREMENTAL_INSTRUCTION_COUNT = 2000
"""Locating the chunks of more instructions than this would delay the edit, so all chunks are invalidated."""


@dataclass
class _Chunk[Content]:
    lines: list[str] | None
    """None once the chunk is invalidated."""
    content: Content


class ChunkCache[Content]:
    """Each chunk starts at the logical line of an instruction, its head. The head of the first chunk is None."""

    def __init__(self, module: Module) -> None:
        self._module = module
        self._heads: list[Instruction] = []
        self._chunks: dict[Instruction | None, _Chunk[Content]] = {}
        module.listeners.append(self._drop_removed_heads)

    def iter_contents(
        self, compute_content: Callable[[range], Content], is_equal: Callable[[Content, Content], bool]
    ) -> Iterator[tuple[int, Content]]:
        """Yield each chunk's first line number and content. Abandon the iterator after an edit.

        Content must not depend on absolute line numbers. If recomputed content `is_equal`, the old object is kept.
        """
        source = self._module.source
        lines = source.buffer.lines
        index = start = 0
        while start < len(lines):
            head = self._heads[index - 1] if index else None
            stop = source.get_line_number(self._heads[index]) if index < len(self._heads) else len(lines)
            if (chunk := self._chunks.get(head)) is None or chunk.lines != lines[start:stop]:
                stop = self._split_chunk(index, start, stop)
                content = compute_content(range(start, stop))
                if chunk and is_equal(chunk.content, content):
                    content = chunk.content
                chunk = self._chunks[head] = _Chunk(lines[start:stop], content)
            yield start, chunk.content
            index += 1
            start = stop

    def invalidate_instructions(self, instructions: Collection[Instruction]) -> None:
        """Invalidate the chunks that contain `instructions`, even if their text is unchanged."""
        if len(instructions) > MAX_INCREMENTAL_INSTRUCTION_COUNT:
            heads = {*self._chunks}
        else:
            heads = {*map(self._find_head, instructions)}
        for head in heads & self._chunks.keys():
            self._chunks[head].lines = None

    def _split_chunk(self, chunk_index: int, start: int, stop: int) -> int:
        """Split the chunk on lines `start` to `stop` if it is too long. Return its new stop line."""
        source = self._module.source
        index = source.get_index_at_line(start + 1) + INSTRUCTIONS_PER_CHUNK
        if index + INSTRUCTIONS_PER_CHUNK // 2 >= source.get_index_at_line(stop):
            return stop
        self._heads.insert(chunk_index, source.instructions[index])
        return source.get_line_number(source.instructions[index])

    def _find_head(self, inst: Instruction) -> Instruction | None:
        buffer = self._module.source.buffer
        next_line = buffer.get_line_number(inst.order_key) + 1
        limit = buffer.order_keys[next_line] if next_line < len(buffer.order_keys) else inf
        index = bisect_left(self._heads, limit, key=get_order_key)
        return self._heads[index - 1] if index else None

    def _drop_removed_heads(self, changes: Changes) -> None:
        if removed := changes[ChangeKind.REMOVED].intersection(self._heads):
            self._heads = [head for head in self._heads if head not in removed]
            self._chunks = {head: chunk for head, chunk in self._chunks.items() if head not in removed}
