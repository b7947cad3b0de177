"""The options of the disassembler. Each is a Boolean flag; all but `--round-trip` are those of spirv-dis."""

DISASSEMBLER_FLAG_HELP = {
    "--color": "write ANSI color codes; the default for a terminal",
    "--no-color": "write no color codes",
    "--no-indent": "start each instruction in the first column",
    "--no-header": "omit the comments that describe the binary's header",
    "--raw-id": "write each id as its number, not as a friendly name",
    "--nested-indent": "indent each block by its depth in the structured control flow",
    "--reorder-blocks": "write the blocks of each function in structured order",
    "--offsets": "end each line with the byte offset of its instruction",
    "--comment": "add section titles, and the decorations of each id, as comments",
    "--handle-unknown-opcodes": "write an undecodable instruction in the OpUnknown format of spirv-dis",
    "--round-trip": "record id numbers and the header in comments, so that `spvls as` restores the same bytes",
}


class DisassemblerOptions:
    """The defaults. `Options` inherits them."""

    color: bool = False
    no_color: bool = False
    no_indent: bool = False
    no_header: bool = False
    raw_id: bool = False
    nested_indent: bool = False
    reorder_blocks: bool = False
    offsets: bool = False
    comment: bool = False
    handle_unknown_opcodes: bool = False
    round_trip: bool = False

    @property
    def is_colored(self) -> bool:
        return self.color and not self.no_color
