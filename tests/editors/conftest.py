from pathlib import Path

import pytest

from tests.editors.reduction import ReductionCase
from tests.support.programs import compile_glsl

SHADERS = Path(__file__).with_name("shaders")


@pytest.fixture
def sum_shader():
    return (SHADERS / "sum.spvasm").read_text()


@pytest.fixture
def reduction():
    return ReductionCase()


@pytest.fixture(scope="session")
def compiled_shader():
    return compile_glsl((SHADERS / "tint.frag").read_text(), "frag")
