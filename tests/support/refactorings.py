"""Applies refactorings through `spvcore.ide`, as an editor would."""

import re
from itertools import accumulate

from spvcore import Position, ide


def open_document(text):
    document = ide.Document(text, "utf-32")
    document.module.run_pending_updates()
    return document


def apply_edits(text, edits):
    line_offsets = [0, *accumulate(map(len, re.findall(r"[^\r\n]*(?:\r\n|\r|\n)", text)))]
    parts, offset = [], 0
    for edit in sorted(edits, key=lambda edit: edit.range):
        start, end = (line_offsets[line] + character for line, character in edit.range)
        assert offset <= start, "the edits overlap"
        parts += text[offset:start], edit.text
        offset = end
    return "".join(parts) + text[offset:]


def list_offers(document, position):
    return [*filter(None, ide.iter_refactorings(document, position))]


def list_edits(document, name, position, argument=""):
    return [*filter(None, ide.iter_refactoring_edits(document, name, position, argument))]


def iter_offered_results(document, rng, samples_per_refactoring):
    """Yield (name, title, new text) for each offered source action, and for a sample of each cursor refactoring."""
    text = document.text
    for action in ide.SOURCE_ACTIONS:
        if action.is_available(document):
            yield action.name, action.title, apply_edits(text, filter(None, action.iter_edits(document)))
    lines = text.split("\n")
    patterns = {
        "foldBranch": r"OpBranchConditional|OpSwitch",
        "keepDependencies": r"OpStore|OpImageWrite|OpFunctionCall|OpPhi|Op[FI]Add",
        "replaceUses": r"= Op(Phi|Copy|Select|[FI](Add|Sub|Mul)|ExtInst|CompositeInsert|Bitwise|Logical)",
        "replaceWithUndef": r"= Op(?!Type|Constant|Variable|Label|AccessChain|Function )",
    }
    for name, pattern in patterns.items():
        positions = [Position(index, len(line)) for index, line in enumerate(lines) if re.search(pattern, line)]
        for position in rng.sample(positions, min(len(positions), samples_per_refactoring)):
            for refactoring, offer in list_offers(document, position):
                if refactoring.name == name:
                    edits = list_edits(document, name, position, offer.argument)
                    yield name, f"line {position.line + 1}: {offer.title}", apply_edits(text, edits)
