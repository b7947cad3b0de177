"""`spvls.showWgslDelta`: applying its results in turn gives the result of `spvls.showWgsl`."""

import json
import random

import pytest

import spvcore
from tests.support.edits import generate_edit
from tests.support.hosts import build_host
from tests.support.linked import generate_linked_module


class Preview:
    """A client's copy of the WGSL, updated as docs/features.md describes."""

    def __init__(self, buffer):
        self.buffer = buffer
        self.result_id, self.lines, self.source_map = None, [], []

    def apply_delta(self, line=None):
        """Return the delta, after comparing its outcome with the full result."""
        execute_command, uri = self.buffer.editor.execute_command, self.buffer.uri
        delta = execute_command("spvls.showWgslDelta", uri, line, self.result_id)
        if delta["isFull"]:
            self.lines, self.source_map = [], []
        start, offset = delta["shift"]["start"], delta["shift"]["offset"]
        self.source_map = [[number + offset * (number >= start) for number in row] for row in self.source_map]
        for edit in delta["edits"]:
            replaced = slice(edit["start"], edit["start"] + edit["deleteCount"])
            self.lines[replaced], self.source_map[replaced] = edit["lines"], edit["sourceMap"]
        self.result_id = delta["resultId"]

        expected = execute_command("spvls.showWgsl", uri, line)
        assert "".join(f"{text}\n" for text in self.lines) == expected["code"], self.buffer.text
        assert self.source_map == expected["sourceMap"], self.buffer.text
        assert (delta["version"], delta.get("moduleLines")) == (expected["version"], expected.get("moduleLines"))
        return delta


def count_sent_lines(delta):
    return sum(len(edit["lines"]) for edit in delta["edits"])


@pytest.mark.parametrize("seed", range(4))
def test_deltas_and_full_results_equal_fresh_translation_after_random_edits(shader, lights, seed):
    rng = random.Random(seed)
    original = generate_linked_module(4) if seed % 2 else lights
    buffer = shader(text=original)
    preview = Preview(buffer)
    assert preview.apply_delta()["isFull"]
    for step in range(1, 25):
        for _ in range(rng.choice([1, 1, 3])):
            buffer.send_changes(generate_edit(buffer.text, original, rng))
        if step % 5 == 0:
            buffer.send_changes((0, len(buffer.text), original))
        assert not preview.apply_delta()["isFull"]
        fresh = spvcore.to_wgsl(buffer.text, partial=True)
        assert buffer.editor.execute_command("spvls.showWgsl", buffer.uri) == {
            "version": buffer.version,
            "code": fresh.code,
            "sourceMap": fresh.source_map,
            "interface": fresh.interface,
            "diagnostics": [diagnostic.to_json() for diagnostic in fresh.diagnostics],
        }


@pytest.mark.parametrize(
    ("old", "new", "expected_count"),
    [
        ("OpCapability Shader", "OpCapability  Shader", 0),
        ("OpCapability Shader", "OpCapability Shader\n\n", 0),
        ("OpStore %color20 ", "\nOpStore %color20 ", 0),
        ("%sum20 = OpFAdd", "%sum20 = OpFMul", 1),
        ("%half = OpConstant %float 0.5", "%half = OpConstant %float 0.75", 40),
    ],
    ids=["space", "lines at the top", "line in a function", "opcode", "constant of every shader"],
)
def test_delta_has_only_changed_lines(shader, old, new, expected_count):
    preview = Preview(shader(text=generate_linked_module(40)))
    preview.apply_delta()
    preview.buffer.replace_text(old, new)
    assert count_sent_lines(preview.apply_delta()) == expected_count


def test_outdated_result_id_gets_full_result(shader):
    buffer = shader()
    first, second = Preview(buffer), Preview(buffer)
    first.apply_delta()
    second.apply_delta()
    assert first.apply_delta()["isFull"]
    assert not first.apply_delta()["isFull"]


def test_preview_can_become_empty_and_fill_again(shader, lights):
    preview = Preview(buffer := shader())
    preview.apply_delta()
    buffer.replace_text(lights, "OpCapability Shader\n")
    preview.apply_delta()
    assert preview.lines == []
    buffer.replace_text(buffer.text, lights)
    assert count_sent_lines(preview.apply_delta()) == len(preview.lines) > 0


def test_deltas_follow_modules_of_host_file(shader):
    modules = generate_linked_module(1), generate_linked_module(3)
    buffer = shader(text=build_host("md", *modules), uri="file:///deltas.md")
    preview, last_line = Preview(buffer), buffer.text.count("\n")
    preview.apply_delta(0)
    assert count_sent_lines(preview.apply_delta(last_line)) > 0
    buffer.send_changes((0, 0, "Two more\nlines.\n"))
    delta = preview.apply_delta(last_line)
    assert (delta["shift"]["offset"], delta["edits"]) == (2, [])


def test_full_result_follows_sign_of_zero(shader):
    """The two values are equal in Python, but their JSON differs."""
    buffer = shader(
        *("%bias0 = OpConstant", "%bias0 = OpSpecConstant"),
        *("OpDecorate %size", "OpDecorate %bias0 SpecId 0\nOpDecorate %size"),
        text=f"{generate_linked_module(1)}; spvls: --spec 0=0.0\n",
    )
    buffer.editor.execute_command("spvls.showWgsl", buffer.uri)
    buffer.replace_text("0=0.0", "0=-0.0")
    assert "-0.0" in json.dumps(buffer.editor.execute_command("spvls.showWgsl", buffer.uri)["interface"]["overrides"])
