"""One moved line gives one error on that line, or a related location there if another move is an equal repair."""

import random
import re
from functools import cache
from itertools import accumulate

import pytest

import spvcore
from spvcore import Analysis, Position
from tests.support.programs import compile_glsl

SHADER = """#version 450
layout(local_size_x = 64) in;
struct Particle { vec2 position; vec2 velocity; };
layout(std430, binding = 0) buffer Particles { Particle particles[]; };
layout(push_constant) uniform Step { float duration; uint count; };

vec2 reflectAtWall(vec2 velocity, float height) {
    if (height < 0.0 && length(velocity) > 1.0) return -velocity;
    return velocity;
}

void main() {
    uint index = gl_GlobalInvocationID.x;
    for (uint iteration = 0; iteration < count; iteration++) {
        particles[index].position += reflectAtWall(particles[index].velocity, duration);
    }
}
"""
OPTIONS = spvcore.Options.from_flags(["--target-env", "vulkan1.0"])
MOVE_COUNT = 100


@cache
def compile_lines(*flags):
    """Each element is one instruction, which spans several lines if it embeds the source."""
    text = spvcore.disassemble(compile_glsl(SHADER, "comp", *flags))
    lines = []
    for line in text.splitlines(keepends=True):
        if lines and lines[-1].count('"') % 2:
            lines[-1] += line
        elif not line.startswith(";"):
            lines.append(line)
    return lines


def move_line(lines, source, destination):
    moved = [*lines]
    moved.insert(destination, moved.pop(source))
    return moved


def get_errors(lines):
    return [diagnostic for diagnostic in spvcore.validate("".join(lines), OPTIONS) if diagnostic.severity == "error"]


def can_repair_by_moving(lines, index, destinations):
    candidates = {destination + offset for destination in destinations for offset in (0, -1, 1)}
    return any(not get_errors(move_line(lines, index, candidate)) for candidate in sorted(candidates) if candidate >= 0)


def is_equivalent_repair(lines, error, reported_index, destinations):
    # A use that its definition does not dominate may lack an OpPhi. A label and a terminator give the same blocks.
    is_block_boundary = error.code == "layout-order" and re.search("OpLabel|OpBranch|OpReturn", lines[reported_index])
    return (
        error.code == "not-dominated" or is_block_boundary or can_repair_by_moving(lines, reported_index, destinations)
    )


def describe_mismatch(lines, source, destination):
    moved = move_line(lines, source, destination)
    errors = get_errors(moved)
    starts = accumulate((line.count("\n") for line in moved), initial=0)
    indexes = {start: index for index, start in enumerate(starts)}
    if len(errors) == 1:
        reported_index, *related = (indexes[location.range.start.line] for location in (errors[0], *errors[0].related))
        if reported_index == destination or (
            destination in related and is_equivalent_repair(moved, errors[0], reported_index, [source, *related])
        ):
            return None
    return f"{lines[source].strip()} from {source} to {destination}: {[*map(str, errors)]}" if errors else None


@pytest.mark.parametrize("flags", [(), ("-g",), ("-gVS",)], ids=["plain", "lines", "debug info"])
def test_moved_line_reports_one_error_on_that_line(flags):
    lines, rng = compile_lines(*flags), random.Random(1)
    assert get_errors(lines) == []
    mismatches = []
    for move_index in range(MOVE_COUNT):
        source = rng.randrange(len(lines))
        max_distance = 12 if move_index % 2 else len(lines)
        destination = rng.randrange(max(0, source - max_distance), min(len(lines), source + max_distance))
        mismatches.append(describe_mismatch(lines, source, destination))
    assert [mismatch for mismatch in mismatches if mismatch] == []


def test_incremental_moves_match_fresh_analysis():
    lines, rng = compile_lines(), random.Random(2)
    analysis = Analysis("".join(lines), OPTIONS)
    for _ in range(10):
        source, destination = rng.randrange(len(lines)), rng.randrange(len(lines))
        for start, stop in ((source, destination), (destination, source)):
            analysis.edit(Position(start, 0), Position(start + 1, 0), "")
            analysis.edit(Position(stop, 0), Position(stop, 0), lines[start])
            lines = move_line(lines, start, stop)
            assert analysis.diagnostics() == spvcore.validate("".join(lines), OPTIONS)
