"""Converts a binary to the text of spirv-dis, except where that text would not assemble back to the binary."""

from ..config.options import Options
from ..grammar import activate_grammar
from ..model.binary_comments import BinaryHeader
from .header import Header
from .reader import BinaryReader
lazy from .decoder import BinaryDecoder, get_id_word_indexes
lazy from .friendly_names import IdNames, assign_friendly_names
lazy from .instruction_formatter import InstructionFormatter
lazy from .listing import format_listing
lazy from .round_trip import format_round_trip_listing


def disassemble(data: bytes, options: Options | None = None) -> str:
    """Disassemble as much of `data` as possible; `find_truncation` reports whether it was complete.

    An undecodable instruction is written as raw words. Raises Error if `data` has no complete header.
    """
    options = options or Options()
    activate_grammar(options.grammar)
    reader = BinaryReader(data)
    decoder = BinaryDecoder()
    instructions = [(decoder.read_instruction(words), words) for words in reader.instructions]
    header = reader.header
    if options.round_trip:
        # The other layout options could lose information.
        options = Options(round_trip=True, raw_id=options.raw_id)
    lines = [] if options.no_header else header.format_comments()
    # Raw words hold id numbers, so every id has to keep its own.
    must_preserve_ids = not options.handle_unknown_opcodes and any(
        template.is_malformed for template, _ in instructions
    )
    names = IdNames() if must_preserve_ids or options.raw_id else assign_friendly_names(instructions, decoder)
    if options.round_trip:
        listing = format_round_trip_listing(instructions, decoder, names)
        # This leaves each instruction on the line that it has without `round_trip`.
        raw_ids = (
            words[index]
            for template, words in instructions
            if template.is_malformed
            for index in get_id_word_indexes(template)
        )
        lines[3:] = [_record_header(header, reader.is_big_endian, max([0, *names, *raw_ids])).format_comment()]
        lines += ["; An undecodable instruction is written as raw words"] if must_preserve_ids else []
    else:
        listing = format_listing(instructions, InstructionFormatter(decoder, names, options), options)
    if must_preserve_ids or options.round_trip:
        lines.append("; spvls: --preserve-numeric-ids")
    lines += listing
    if reader.trailing_bytes:
        lines.append(f"; The binary ends within a word: {reader.trailing_bytes.hex(' ')}")
    return "\n".join([*lines, ""])


def _record_header(header: Header, is_big_endian: bool, largest_id: int) -> BinaryHeader:
    excess_id = largest_id if largest_id >= header.bound else None
    return BinaryHeader(is_big_endian, header.generator, header.bound, header.schema, excess_id)
