"""A WGSL write to one component may access the whole vector, so some vectors must be stored as arrays."""

import pytest

from tests.execution.comparison import assert_compiles
from tests.wgsl.translation import (
    translate_glsl,
)

DECLARATIONS = """
layout(local_size_x = 4) in;
struct Particle { vec4 position; vec2 velocity; };
layout(binding = 0) buffer Data { vec4 total; mat4 columns; layout(row_major) mat4 rows; Particle particles[]; };
shared vec4 scratch;
shared mat4 tile;
void main() { uint i = gl_LocalInvocationIndex; BODY }
"""


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("total[i] = 1.0;", "total: array<f32, 4>"),
        ("if (i == 0) total.x = 1.0; else if (i == 1) total.y = 2.0;", "total: array<f32, 4>"),
        ("if (i == 0) total.x = 1.0; else particles[i].velocity = vec2(total.y);", "total: array<f32, 4>"),
        ("columns[0][i] = 1.0;", "columns: array<array<f32, 4>, 4>"),
        ("rows[i] = vec4(1);", "rows: array<array<f32, 4>, 4>"),
        ("particles[i].position.x = 1.0; particles[i + 1].position.y = 2.0;", "position: array<f32, 4>"),
        ("particles[i].position.x = 1.0; i++; particles[i].position.y = 2.0;", "position: array<f32, 4>"),
        ("particles[i].position.x = 1.0; barrier(); particles[i].position.y = 2.0;", "position: array<f32, 4>"),
        ("scratch[i] = 1.0;", "scratch: array<f32, 4>"),
        ("tile[2][i] = 1.0;", "tile: array<array<f32, 4>, 4>"),
    ],
)
def test_concurrently_accessed_components_are_array_elements(body, expected):
    code = translate_glsl(DECLARATIONS.replace("BODY", body), "comp").code
    assert expected in code
    assert "velocity: vec2f" in code
    assert_compiles(code)


@pytest.mark.parametrize(
    "body",
    [
        "particles[i].position = vec4(total[i], columns[0][i], rows[i].xy);",
        "particles[i].position.x += 1.0;",
        "particles[i].position.xy = particles[i].velocity;",
        "particles[gl_GlobalInvocationID.x].position.x = particles[gl_GlobalInvocationID.x].position.y;",
        "columns[i] = vec4(1); tile[i] = vec4(2);",
        "vec4 local = total; local[i] = 1.0; particles[i].position = local;",
    ],
)
def test_vectors_without_a_new_data_race_stay_vectors(body):
    assert "array<f32" not in translate_glsl(DECLARATIONS.replace("BODY", body), "comp").code


def test_struct_is_split_only_in_variable_that_requires_it():
    source = """
    struct Particle { vec4 position; };
    layout(binding = 0) readonly buffer Source { Particle sources[]; };
    layout(binding = 1) buffer Target { Particle targets[]; };
    void main() { targets[0].position[gl_WorkGroupID.x] = sources[0].position[gl_WorkGroupID.x]; }
    """
    code = translate_glsl(source, "comp").code
    assert (code.count("position: vec4f"), code.count("position: array<f32, 4>")) == (1, 1)
    assert_compiles(code)
