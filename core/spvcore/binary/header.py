"""The five words that begin a binary module."""

from typing import NamedTuple

from ..grammar import Version, get_generator_name

MAGIC = 0x07230203


class Header(NamedTuple):
    magic: int
    version_word: int
    generator: int
    bound: int
    schema: int = 0

    @staticmethod
    def from_version(version: Version, bound: int) -> Header:
        # Zero is the generator number of a tool that has not registered one.
        return Header(MAGIC, version.major << 16 | version.minor << 8, 0, bound)

    @property
    def is_version_well_formed(self) -> bool:
        """Whether the reserved high and low bytes of the version word are zero."""
        return not self.version_word & 0xFF0000FF

    @property
    def version(self) -> Version:
        return Version(self.version_word >> 16 & 0xFF, self.version_word >> 8 & 0xFF)

    def format_comments(self) -> list[str]:
        tool_id, tool_version = divmod(self.generator, 1 << 16)
        return [
            "; SPIR-V",
            f"; Version: {self.version if self.is_version_well_formed else f'{self.version_word:#010x}'}",
            f"; Generator: {get_generator_name(tool_id) or f'Unknown({tool_id})'}; {tool_version}",
            f"; Bound: {self.bound}",
            f"; Schema: {self.schema}",
        ]
