from pathlib import Path

import pytest

from tests.support.fixtures import read_fixture
from tests.wgsl.translation import (
    compile_to_assembly,
)

SHADERS = sorted(path for path in (Path(__file__).parent / "shaders").iterdir() if path.suffix != ".wgsl")


@pytest.fixture(params=SHADERS, ids=lambda path: path.name)
def shader(request):
    """Return the path and the assembly text of each snapshot input in shaders/."""
    path = request.param
    if path.suffix == ".spvasm":
        return path, read_fixture(path)
    return path, compile_to_assembly(read_fixture(path), path.suffix[1:])
