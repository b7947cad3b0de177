import random
from operator import is_

import pytest

from spvcore import Analysis, Position
from spvcore.ide.semantic_tokens.chunks import ChunkCache
from tests.support.edits import generate_edit
from tests.support.large import generate_large_module
from tests.support.lsp import FULL_RANGE


def decode_tokens(buffer, data):
    legend = buffer.editor.capabilities["semanticTokensProvider"]["legend"]
    line = column = 0
    for down, along, length, type, bits in zip(*[iter(data)] * 5, strict=True):
        line, column = line + down, along + column * (not down)
        span = {"start": {"line": line, "character": column}, "end": {"line": line, "character": column + length}}
        modifiers = [name for at, name in enumerate(legend["tokenModifiers"]) if bits >> at & 1]
        yield buffer.get_text(span), ".".join([legend["tokenTypes"][type], *modifiers])


def render_hints(buffer):
    text = buffer.text
    for hint in reversed(buffer.request_feature("inlayHint", range=FULL_RANGE)):
        at = buffer.get_offset(hint["position"])
        text = f"{text[:at]}«{hint['label']}»{text[at:]}"
    return text


def test_tokens_are_classified_by_kind(shader):
    buffer = shader()
    assert set(decode_tokens(buffer, buffer.request_feature("semanticTokens/full")["data"])) >= {
        ("; SPIR-V", "comment"),
        ('"// é😀', "string"),
        ("float dim(float x) {", "string"),
        ("%Light", "struct.declaration"),
        ("%scale", "variable.readonly"),
        ("%light", "variable.static"),
        ("%x", "parameter"),
        ("%dim", "function"),
        ("%loop", "label"),
        ("Sqrt", "function.defaultLibrary"),
        ("Uniform", "enumMember"),
        ("0.5", "number"),
    }


def test_range_has_only_its_own_tokens(shader):
    buffer = shader()
    result = buffer.request_feature(
        "semanticTokens/range", range={"start": buffer.find_cursor("|OpStore"), "end": buffer.find_cursor("OpStore|")}
    )
    assert [text for text, _ in decode_tokens(buffer, result["data"])] == ["OpStore", "%colour", "%final"]


def apply_delta(buffer, old):
    """The tokens after asking for a delta, and how many integers that sent."""
    delta, data = buffer.request_feature("semanticTokens/full/delta", previousResultId=old["resultId"]), [*old["data"]]
    for edit in reversed(delta["edits"]):
        data[edit["start"] : edit["start"] + edit["deleteCount"]] = edit["data"]
    return {"resultId": delta["resultId"], "data": data}, sum(len(edit["data"]) for edit in delta["edits"])


def test_delta_holds_only_the_surroundings_of_each_edit(shader):
    buffer = shader(text=generate_large_module(5000))
    old = buffer.request_feature("semanticTokens/full")
    apply_delta(buffer, old)
    buffer.replace_text("OpMemoryModel", "; a note\nOpMemoryModel")
    buffer.send_changes((len(buffer.text), len(buffer.text), "OpNop\n"))
    new, sent = apply_delta(buffer, old)
    assert new["data"] == buffer.request_feature("semanticTokens/range", range=FULL_RANGE)["data"]
    assert sent < len(old["data"]) / 20


@pytest.mark.parametrize("seed", range(3))
def test_deltas_follow_any_edits(shader, seed):
    original, rng = generate_large_module(300), random.Random(seed)
    buffer = shader(text=original)
    known = buffer.request_feature("semanticTokens/full")
    for _ in range(50):
        buffer.send_changes(generate_edit(buffer.text, original, rng))
        known, _ = apply_delta(buffer, known)
        assert known["data"] == buffer.request_feature("semanticTokens/range", range=FULL_RANGE)["data"]


def test_edit_recomputes_one_chunk():
    module = Analysis(generate_large_module(5000)).module.run_pending_updates()
    chunks, read = ChunkCache(module), []
    first = len([*chunks.iter_contents(read.append, is_)])
    module.apply_edit(Position(2500, 0), Position(2500, 0), "OpNop\n")
    module.run_pending_updates()
    assert len([*chunks.iter_contents(read.append, is_)]) == first == len(read) - 1 > 100


def test_delta_from_unknown_result_id_returns_full_result(shader):
    buffer = shader()
    whole = buffer.request_feature("semanticTokens/full")
    assert buffer.request_feature("semanticTokens/full/delta", previousResultId="1")["data"] == whole["data"]


HINTS = {
    "names": "OpFAdd %float %20«total» %part",
    "values": "%root %scale«= 0.5»",
    "members": "%light %int_0«.power»",
    "wgsl": "; gather the light«⇒ ",
}


def test_every_kind_of_hint_is_shown_but_not_what_a_name_already_says(shader):
    text = render_hints(shader())
    assert [kind for kind, hint in HINTS.items() if hint not in text] == []
    assert "%int_1«=" not in text


@pytest.mark.parametrize("hidden", HINTS)
def test_each_kind_of_hint_can_be_switched_off(editor, shader, hidden):
    buffer = shader()
    editor.send_notification(
        "workspace/didChangeConfiguration", {"settings": {"spvls": {"inlayHints": {hidden: False}}}}
    )
    text = render_hints(buffer)
    editor.send_notification("workspace/didChangeConfiguration", {"settings": {"spvls": {}}})
    assert [kind for kind, hint in HINTS.items() if hint not in text] == [hidden]
