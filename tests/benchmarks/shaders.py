"""Compiler output for the benchmarks: the GLSL shaders of the execution tests, separately and linked."""

import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import count
from pathlib import Path

import spvcore
from tests.support.programs import compile_glsl, get_output, run_spirv_dis, run_spirv_opt

_SHADER_DIRECTORY = Path(__file__).parents[1] / "execution"
_TARGET_FLAGS = ("--target-env", "vulkan1.1")
_LINKED_COPY_COUNT = 4


@cache
def compile_shaders():
    """Return binaries with distinct entry point names: each shader as glslang emits it, and optimized."""
    paths = [path for path in sorted(_SHADER_DIRECTORY.glob("*/*")) if path.suffix in (".comp", ".vert", ".frag")]
    with ThreadPoolExecutor() as executor:
        binaries = [*filter(_is_portable, executor.map(_compile_shader, paths, count()))]
        return [*binaries, *executor.map(_optimize_shader, binaries)]


def _compile_shader(path, index):
    name_flags = ("-e", f"raw_entry{index}", "--source-entrypoint", "main")
    return compile_glsl(path.read_text(), path.suffix[1:], *_TARGET_FLAGS, *name_flags)


def _optimize_shader(binary):
    return run_spirv_opt(binary, "-O").replace(b"raw_entry", b"opt_entry")


def _is_portable(binary):
    """Whether it translates with the default options, and has no declaration that affects every entry point."""
    text = spvcore.disassemble(binary)
    if "SpecId" in text or "BuiltIn WorkgroupSize" in text:
        return False
    try:
        spvcore.to_wgsl(text)
    except spvcore.Error:
        return False
    return True


def write_binaries(directory, binaries):
    paths = [Path(directory, f"{index}.spv") for index in range(len(binaries))]
    for path, binary in zip(paths, binaries, strict=True):
        path.write_bytes(binary)
    return paths


def link_shaders(binaries):
    """Return the assembly of one module that contains `_LINKED_COPY_COUNT` copies of each of `binaries`."""
    # Each copy needs its own entry point name, of the same length.
    copies = [
        binary.replace(b"_entry", b"_copy%d" % index) for index in range(_LINKED_COPY_COUNT) for binary in binaries
    ]
    with tempfile.TemporaryDirectory() as directory:
        paths = write_binaries(directory, copies)
        return run_spirv_dis(get_output("spirv-link", *_TARGET_FLAGS, *paths, "-o", "-"))
