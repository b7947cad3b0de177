import os
import subprocess

import pytest

from tests.support.cli import BROKEN, SHELL_FUNCTION, TIMEOUT_SECONDS
from tests.support.fixtures import SQUARES


@pytest.fixture
def input_files(tmp_path):
    (tmp_path / "good.spvasm").write_text(SQUARES)
    (tmp_path / "bad.spvasm").write_text(BROKEN)


@pytest.fixture
def run_shell(tmp_path, input_files):
    """Return a function that runs a shell script, which can call spvls, in `tmp_path`."""

    def run_script(script):
        result = subprocess.run(
            ["sh", "-c", f"{SHELL_FUNCTION}\n{script}"],
            cwd=tmp_path,
            # Write errors are deferred to a flush when stdout is buffered, as it is by default.
            env=os.environ | {"PYTHONUNBUFFERED": ""},
            input="",
            capture_output=True,
            errors="surrogateescape",
            timeout=TIMEOUT_SECONDS,
        )
        assert "Traceback" not in result.stderr
        assert "Exception ignored" not in result.stderr
        return result

    return run_script
