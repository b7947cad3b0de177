"""`spvls check` on a project: spvls.toml's globs and overrides, host files, output formats and the pre-commit hooks."""

import json
import re
import shlex
from pathlib import Path

import pytest

import spvcore
from spvls import project
from spvls.cli.arguments import parse_arguments
from tests.support.cli import BROKEN
from tests.support.fixtures import ROOT, SQUARES

AMBER = f"#!amber\nSHADER compute squares SPIRV-ASM TARGET_ENV spv1.3\n{BROKEN}END\n"
CPP = f'const char* kSquares = R"(\n{BROKEN})";\n'


@pytest.fixture
def write_files(tmp_path):
    def write_contents(contents):
        for name, content in contents.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())

    return write_contents


def get_reported_paths(result):
    return sorted({entry["path"] for entry in json.loads(result.stdout)})


def test_concise_format_has_one_diagnostic_per_line(run_shell):
    result = run_shell("spvls check --format concise .")
    assert result.stdout == "bad.spvasm:29:36: error[undefined-id] %idnex is not defined; did you mean %index?\n"
    assert result.stderr == "2 files checked, 1 failed, 0 skipped; 1 error; target: vulkan1.1 (SPIR-V 1.3)\n"
    assert result.returncode == 1


def test_quiet_prints_only_errors(run_shell, write_files):
    write_files({"warning.spvasm": SQUARES.replace("; Version: 1.3", "; Version: 1.5")})
    result = run_shell("spvls check --quiet --format concise .")
    assert (re.findall(r"^\S+ \w+", result.stdout, re.M), result.stderr) == (["bad.spvasm:29:36: error"], "")


def test_summary_counts_files_and_groups_targets(run_shell, write_files):
    write_files(
        {
            "spvls.toml": 'exclude = "bad.*"\ninclude = "*.cpp"\n[[overrides]]\nfiles = "parts"\nsyntax-only = true',
            "main.cpp": "int main() {}\n",
            "parts/add.spvasm": "%sum = OpIAdd %int %a %b\n",
            "old.spvasm": SQUARES.replace("; Version: 1.3", "; Version: 1.1"),
        }
    )
    assert run_shell("spvls check .").stdout.splitlines()[-1] == (
        "3 files checked, 1 failed, 2 skipped; 1 error; targets: syntax only, vulkan1.1 (SPIR-V 1.1, 1.3)"
    )


def test_walk_takes_scripts_by_default_and_other_hosts_through_include(run_shell, write_files):
    write_files({"suite/a.amber": AMBER, "suite/b.cpp": CPP, "suite/c.asm.comp": BROKEN})
    assert get_reported_paths(run_shell("spvls check --format json suite")) == ["suite/a.amber"]
    write_files({"spvls.toml": 'include = ["suite/**/*.cpp", "*.asm.*"]'})
    assert len(get_reported_paths(run_shell("spvls check --format json suite"))) == 3


def test_excerpt_shows_line_of_host_file(run_shell, write_files):
    write_files({"a.amber": AMBER})
    assert "  --> a.amber:31:36\n31 |      %square = OpIMul" in run_shell("spvls check a.amber").stdout


def test_fmt_leaves_host_and_excluded_files_unchanged(run_shell, write_files, tmp_path):
    contents = {"a.amber": AMBER.replace("  ", ""), "vendor/a.spvasm": "OpCapability   Shader\n"}
    write_files(contents | {"spvls.toml": 'exclude = ["vendor"]'})
    result = run_shell("spvls fmt . a.amber && spvls fmt --force-exclude vendor/a.spvasm")
    assert (result.returncode, "Amber" in result.stderr) == (0, True)
    assert {name: (tmp_path / name).read_text() for name in contents} == contents


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (".", ["bad.spvasm"]),
        ("vendor/lib/a.spvasm", ["vendor/lib/a.spvasm"]),
        ("vendor", ["vendor/lib/a.spvasm"]),
        ("--force-exclude vendor vendor/lib/a.spvasm", []),
    ],
)
def test_exclude_covers_nested_project_unless_it_is_named(run_shell, write_files, arguments, expected):
    write_files({"spvls.toml": 'exclude = ["vendor/**"]', "vendor/lib/spvls.toml": "", "vendor/lib/a.spvasm": BROKEN})
    assert get_reported_paths(run_shell(f"spvls check --format json {arguments}")) == expected


def test_invalid_project_file_fails_even_if_only_its_include_has_files(run_shell, write_files):
    write_files({"suite/spvls.toml": 'includes = ["*.cpp"]', "suite/a.cpp": CPP})
    result = run_shell("spvls check .")
    assert (result.returncode, "did you mean include?" in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("pattern", "is_match"),
    [
        *((pattern, True) for pattern in ("*.spvasm", "gl", "gl/", "tests/gl", "./tests/**", "/tests", "**/gl/?.*")),
        *((pattern, False) for pattern in ("tests/*.spvasm", "/gl", "gl/a.spvasm", "test", "*.spv")),
    ],
)
def test_globs_match_as_in_gitignore(write_files, tmp_path, pattern, is_match):
    write_files({"spvls.toml": f'[[overrides]]\nfiles = ["{pattern}"]\nflip-y = true'})
    assert project.load_options(tmp_path / "tests/gl/a.spvasm").flip_y is is_match


def test_later_override_takes_precedence_and_lists_merge(write_files, tmp_path):
    toml = """
        target-env = "vulkan1.0"
        ignore = ["undefined-id"]
        flip-y = true
        [[overrides]]
        files = "*.spvasm"
        target-env = "vulkan1.1"
        flip-y = false
        [[overrides]]
        files = "a.*"
        target-env = "vulkan1.2"
        ignore = "operand-type"
    """
    write_files({"spvls.toml": toml})
    options = project.load_options(tmp_path / "a.spvasm")
    assert (options.target_env.name, options.flip_y) == ("vulkan1.2", False)
    assert options.ignore == ("undefined-id", "operand-type")


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ("\ntarget_env = 1", r":2: target_env: unknown key; did you mean target-env\? The valid keys are: .*exclude"),
        ("flip-y = true\n[[overrides]]\nfiles = 'a'\nflip-y = 1", ":4: flip-y: flip-y must be true or false"),
        ("[[overrides]]\nfiles = 'a'\n[[overrides]]\nflip-y = true", ":3: overrides: the key files is missing"),
        ("[overrides]\nfiles = 'a'", r"begins with \[\[overrides\]\]"),
        ("include = ['*.{cpp,h}']", "braces are not supported"),
        ("exclude = [1]", "expected a glob pattern"),
        ("ignore = ['undefined']", "'undefined' is not a diagnostic code"),
        ("flip-y = true".encode("utf-16"), "is UTF-16"),
        ("flip-y = true".encode("utf-16-be"), "is UTF-16"),
    ],
)
def test_invalid_project_file_error_names_cause(write_files, tmp_path, toml, message):
    write_files({"spvls.toml": toml})
    with pytest.raises(spvcore.OptionError, match=message):
        project.load_options(tmp_path / "a.spvasm")


RELEASED_SWITCHES = """
    preserve-numeric-ids relax-logical-pointer relax-block-layout uniform-buffer-standard-layout scalar-block-layout
    workgroup-scalar-block-layout skip-block-layout relax-struct-store allow-localsizeid allow-offset-texture-operand
    allow-vulkan-32-bit-bitwise before-hlsl-legalization flip-y ignore-point-size ignore-memory-order
    ignore-early-fragment-tests zero-draw-parameters"""
RELEASED_COUNTS = """
    max-struct-members max-struct-depth max-local-variables max-global-variables max-switch-branches max-function-args
    max-control-flow-nesting-depth max-access-chain-indexes max-id-bound sampler-binding-offset
    comparison-binding-offset array-binding-stride"""
RELEASED_SETTINGS = {
    "target-env": "vulkan1.2",
    "spec": "0=64",
    **dict.fromkeys(RELEASED_SWITCHES.split(), True),
    **dict.fromkeys(RELEASED_COUNTS.split(), 64),
    "push-constant-binding": "1:2",
    "storage-format": "rgba8unorm",
    **{f"{kind}-descriptor-layout": "16:8" for kind in ("buffer", "image", "sampler", "tensor")},
}


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_released_settings_apply_as_keys_and_in_comments(write_files, tmp_path, newline):
    flags = [f"--{key}" if value is True else f"--{key} {value}" for key, value in RELEASED_SETTINGS.items()]
    toml = "".join(f"{key} = {json.dumps(value)}{newline}" for key, value in RELEASED_SETTINGS.items())
    write_files({"spvls.toml": toml.encode("utf-8-sig")})
    options = project.load_options(tmp_path / "a.spvasm")
    module = spvcore.Analysis(f"; spvls: {' '.join(flags)}").run_pending_updates().module
    assert len(options.explicit) == len(RELEASED_SETTINGS)
    assert (module.settings.options, module.directives.errors) == (options, [])


def test_linked_file_is_relative_to_file_that_names_it(write_files, tmp_path):
    write_files({"spvls.toml": 'link-with = "stages/a.spv"', "stages/a.spv": spvcore.assemble(SQUARES)})
    source_path = tmp_path / "stages/b.spvasm"
    assert "OpIMul" in project.read_linked_module(source_path, project.load_options(source_path).link_with)
    assert "OpIMul" in project.read_linked_module(source_path, "a.spv")


@pytest.mark.parametrize("name", ["notes.txt", "missing.spvasm", ".", "nul\0"])
def test_comment_cannot_link_with_file_that_is_not_spirv(write_files, tmp_path, name):
    write_files({"notes.txt": "private notes"})
    assert project.read_linked_module(tmp_path / "a.spvasm", name) is None


@pytest.mark.parametrize("command", ["check --target-env webgpu", "wgsl"])
def test_diagnostics_never_quote_linked_file(run_shell, write_files, command):
    shader = (ROOT / "tests/wgsl/hints/pipeline.spvasm").read_text()
    write_files(
        {
            "stages/notes.txt": "private notes",
            "stages/other.spvasm": shader.replace("%shade_in Location 0", "%shade_in Location 1").replace(
                "shade", "private"
            ),
            "stages/a.spvasm": f"{shader}; spvls: --link-with notes.txt\n",
            "stages/b.spvasm": f"{shader}; spvls: --link-with other.spvasm\n",
        }
    )
    rejected, linked = (run_shell(f"spvls {command} stages/{name}.spvasm 2>&1").stdout for name in "ab")
    assert "cannot be read, or is not a SPIR-V module" in rejected
    assert "The fragment stage reads Location 1" in linked
    assert "private" not in rejected + linked


def test_missing_linked_file_on_command_line_is_named(run_shell):
    result = run_shell("spvls check --link-with absent.spv good.spvasm")
    assert (result.returncode, "absent.spv: No such file" in result.stderr) == (2, True)


def test_pre_commit_hooks_are_valid_commands():
    entries = re.findall(r"entry: spvls (.*)", Path(ROOT, ".pre-commit-hooks.yaml").read_text())
    parsed = [parse_arguments([*shlex.split(entry), "a.spvasm"]) for entry in entries]
    assert [(arguments.command, arguments.force_exclude) for arguments in parsed] == [("check", True), ("fmt", True)]
