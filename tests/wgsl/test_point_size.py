"""Point sizes that reach the output through variables, structs and calls."""

import pytest

import spvcore
from tests.execution.comparison import assert_compiles
from tests.wgsl.translation import translate_glsl

DECLARATIONS = """
layout(location = 0) in vec4 position;
layout(constant_id = 0) const float SIZE = 1.0;
struct Vertex { vec4 position; float size; };
float default_size = 1.0;
Vertex make_vertex(float size) { Vertex vertex = Vertex(vec4(0), 0.0); vertex.size = size; return vertex; }
void grow() { default_size = 2.0; }
"""


def translate_main(body):
    return translate_glsl(f"{DECLARATIONS} void main() {{ gl_Position = position; {body} }}", "vert")


@pytest.mark.parametrize(
    "body",
    [
        "float size = 1.0; gl_PointSize = size;",
        "gl_PointSize = default_size; grow();",
        "gl_Position.x = make_vertex(3.0).size; gl_PointSize = make_vertex(1.0).size;",
        "float size = 4.0; if (position.x > 0) size = 1.0; else size = default_size; gl_PointSize = size;",
    ],
)
def test_size_that_is_always_1_is_dropped(body):
    assert_compiles(translate_main(body).code)


@pytest.mark.parametrize(
    "body",
    [
        "float size = 1.0; if (position.x > 0) size = 2.0; gl_PointSize = size;",
        "grow(); gl_PointSize = default_size;",
        "for (int i = 0; i < 2; i++) { gl_PointSize = default_size; grow(); }",
        "gl_PointSize = make_vertex(position.w).size;",
        "float size = SIZE; gl_PointSize = size;",
    ],
)
def test_size_that_may_differ_is_rejected(body):
    with pytest.raises(spvcore.Error, match="wgsl-point-size"):
        translate_main(body)
