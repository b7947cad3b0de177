"""Runs the external programs that tests compare against. A test that requires a missing program is skipped."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import NoReturn

import pytest

TOOLS_DIRECTORY = Path(os.environ.get("SPVLS_TOOLS", Path.home() / ".cache/spvls/tools"))

# The pinned versions come before PATH, and spirv-tools before the older copy that glslang depends on.
SEARCH_PATH = os.pathsep.join(
    [
        *(str(TOOLS_DIRECTORY / name / "bin") for name in ("spirv-tools", "vulkan", "nvim", "code-server")),
        *os.get_exec_path(),
    ]
)


def skip_missing_tool(tool: str) -> NoReturn:
    pytest.skip(f"{tool} is not installed; .ci/install-tools installs it")


def require_program(program: str) -> Path:
    path = shutil.which(program, path=SEARCH_PATH)
    if path is None:
        skip_missing_tool(program)
    return Path(path)


def require_installed(pattern: str) -> Path:
    """Return the file or directory under TOOLS_DIRECTORY that matches the glob `pattern`."""
    path = next(TOOLS_DIRECTORY.glob(pattern), None)
    if path is None:
        skip_missing_tool(str(TOOLS_DIRECTORY / pattern))
    return path


def run_program(program: str, *arguments: str | Path, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    return subprocess.run([require_program(program), *arguments], input=stdin, capture_output=True, timeout=120)


def get_output(program: str, *arguments: str | Path, stdin: bytes = b"") -> bytes:
    process = run_program(program, *arguments, stdin=stdin)
    assert process.returncode == 0, f"{program} failed:\n{(process.stderr + process.stdout).decode(errors='replace')}"
    return process.stdout


def run_spirv_as(text: str, *flags: str) -> bytes:
    return get_output("spirv-as", *flags, "-", "-o", "-", stdin=text.encode())


def run_spirv_dis(binary: bytes, *flags: str) -> str:
    return get_output("spirv-dis", *flags, "-", "-o", "-", stdin=binary).decode()


def run_spirv_opt(binary: bytes, *flags: str) -> bytes:
    return get_output("spirv-opt", *flags, "-", "-o", "-", stdin=binary)


def run_spirv_val(binary: bytes, *flags: str) -> str | None:
    """Return spirv-val's error output, or None for a valid module."""
    process = run_program("spirv-val", *flags, "-", stdin=binary)
    return process.stderr.decode(errors="replace") if process.returncode else None


def compile_glsl(source: str, stage: str, *flags: str) -> bytes:
    """`stage` is `comp`, `vert` or `frag`. The target is Vulkan 1.0, unless `flags` name another."""
    with tempfile.TemporaryDirectory() as directory:
        binary = Path(directory, "shader.spv")
        get_output("glslang", "-V", *flags, "--stdin", "-S", stage, "-o", binary, stdin=source.encode())
        return binary.read_bytes()
