import json
import signal
import subprocess
from pathlib import Path

import pytest

import spvcore
from tests.support.cli import BROKEN, COMMAND
from tests.support.fixtures import SQUARES
from tests.support.large import generate_large_module


@pytest.fixture
def run_spvls(tmp_path, input_files):
    """Return a function that runs spvls in `tmp_path`, and returns its exit status, stdout and stderr."""

    def run_process(*arguments, stdin=b""):
        result = subprocess.run([*COMMAND, *arguments], cwd=tmp_path, input=stdin, capture_output=True)
        assert b"Traceback" not in result.stderr
        return result.returncode, result.stdout.decode(errors="surrogateescape"), result.stderr.decode()

    return run_process


def test_check_summary_names_target_and_version(run_spvls):
    summary = "1 file checked, 0 failed, 0 skipped; target: vulkan1.1 (SPIR-V 1.3)\n"
    assert run_spvls("check", "good.spvasm") == (0, summary, "")


def test_check_prints_source_line_and_underlines_token(run_spvls):
    status, stdout, _ = run_spvls("check", "bad.spvasm")
    assert status == 1
    assert stdout.splitlines()[:4] == [
        "error[undefined-id]: %idnex is not defined; did you mean %index?",
        "  --> bad.spvasm:29:36",
        "29 |      %square = OpIMul %uint %index %idnex",
        "   |                                    ^^^^^^",
    ]


def test_escape_sequences_in_source_are_not_printed(run_spvls):
    assert "\x1b" not in run_spvls("check", "-", stdin=b"OpCapability \x1b[2J ; \x1b]0;title\x07")[1]


def test_check_writes_json_with_paths(run_spvls):
    expected = [{"path": "bad.spvasm"} | diagnostic.to_json() for diagnostic in spvcore.validate(BROKEN)]
    assert json.loads(run_spvls("check", "--format", "json", ".")[1]) == expected


def test_check_writes_sarif(run_spvls):
    [run] = json.loads(run_spvls("check", "--format", "sarif", "bad.spvasm")[1])["runs"]
    [result] = run["results"]
    assert [rule["id"] for rule in run["tool"]["driver"]["rules"]] == [result["ruleId"]] == ["undefined-id"]
    assert result["locations"][0]["physicalLocation"]["region"]["startLine"] == 29


def test_parallel_check_preserves_file_order(run_spvls, tmp_path):
    (tmp_path / "many").mkdir()
    for index in range(6):
        invalid_suffix = "OpCapability Shader\n" if index % 2 else ""
        (tmp_path / f"many/{index}.spvasm").write_text(generate_large_module(3_000) + invalid_suffix)
    (tmp_path / "many/binary.spv").write_bytes(spvcore.assemble(BROKEN))
    entries = json.loads(run_spvls("check", "--format", "json", "many")[1])
    assert [Path(entry["path"]).name for entry in entries] == ["1.spvasm", "3.spvasm", "5.spvasm", "binary.spv"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["check", "missing.spvasm", "good.spvasm"], "missing.spvasm: No such file"),
        (["check", "--target-env", "metal", "good.spvasm"], "not a target environment"),
        (["as", "good.spvasm", "-o", "./good.spvasm"], "would overwrite"),
        (["wgsl", "good.spvasm", "-o", "out", "--interface", "out"], "would overwrite"),
        (["as", "good.spvasm", "-o", "nowhere/out.spv"], "nowhere/out.spv: No such file"),
    ],
)
def test_failure_exits_with_2_and_names_cause(run_spvls, tmp_path, arguments, cause):
    status, _, stderr = run_spvls(*arguments)
    assert (status, cause in stderr) == (2, True)
    assert (tmp_path / "good.spvasm").read_text() == SQUARES


def test_flags_take_precedence_over_nearest_project_file(run_spvls, tmp_path):
    (tmp_path / "spvls.toml").write_text('target-env = "vulkan1.3"\nscalar-block-layout = true\n')
    (tmp_path / "inner").mkdir()
    (tmp_path / "inner/plain.spvasm").write_text(SQUARES.replace("; spvls:", ";"))
    assert "vulkan1.3" in run_spvls("check", "inner")[1]
    assert "vulkan1.2" in run_spvls("check", "--target-env", "vulkan1.2", "inner")[1]


@pytest.mark.parametrize(
    ("toml", "cause"),
    [
        ("\n# comment\ntarget_env = 1", "spvls.toml:3: target_env"),
        ("skip-block-layout = 'no'", "true or false"),
        ("a b", "line 1"),
    ],
)
def test_invalid_project_file_error_names_line_and_key(run_spvls, tmp_path, toml, cause):
    (tmp_path / "spvls.toml").write_text(toml)
    status, _, stderr = run_spvls("check", "good.spvasm")
    assert (status, cause in stderr) == (2, True)


def test_as_dis_and_wgsl_match_python_api(run_spvls, tmp_path):
    assert run_spvls("as", "-", "-o", "out.spv", stdin=SQUARES.encode())[0] == 0
    binary = (tmp_path / "out.spv").read_bytes()
    assert binary == spvcore.assemble(SQUARES)
    assert run_spvls("dis", "out.spv")[1] == spvcore.disassemble(binary)
    status, wgsl, _ = run_spvls("wgsl", "out.spv", "--interface", "out.json")
    translation = spvcore.to_wgsl(spvcore.disassemble(binary))
    assert (status, wgsl) == (0, translation.code)
    assert json.loads((tmp_path / "out.json").read_text()) == translation.interface


def test_non_utf8_string_literal_round_trips(run_spvls, tmp_path):
    assert run_spvls("as", "-", "-o", "out.spv", stdin=SQUARES.replace("values", "größe").encode("latin-1"))[0] == 0
    assert "größe".encode("latin-1") in (tmp_path / "out.spv").read_bytes()
    assert '"gr\udcf6\udcdfe"' in run_spvls("dis", "out.spv")[1]


def test_check_reports_truncated_binary(run_spvls, tmp_path):
    (tmp_path / "truncated.spv").write_bytes(spvcore.assemble(SQUARES)[:-16])
    status, stdout, _ = run_spvls("check", "truncated.spv")
    assert (status, "The binary is truncated" in stdout) == (1, True)


@pytest.mark.parametrize("bound", [3, 4_000_000_000])
def test_check_reports_invalid_id_bound(run_spvls, bound):
    binary = spvcore.assemble(SQUARES)
    status, stdout, _ = run_spvls("check", "-", stdin=binary[:12] + bound.to_bytes(4, "little") + binary[16:])
    assert (status, "error[bad-binary]" in stdout, "bound" in stdout) == (1, True, True)


@pytest.mark.parametrize("command", ["as", "wgsl"])
def test_an_output_is_replaced_only_on_success_and_keeps_its_mode(run_spvls, tmp_path, command):
    output = tmp_path / "out"
    output.write_text("original")
    output.chmod(0o640)
    assert run_spvls(command, "-", "-o", "out", stdin=b"OpNonsense")[0] == 1
    assert output.read_text() == "original"
    assert run_spvls(command, "good.spvasm", "-o", "out")[0] == 0
    assert (output.read_bytes() != b"original", output.stat().st_mode & 0o777) == (True, 0o640)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["bad.spvasm", "good.spvasm", "out"]


def test_partial_translates_an_invalid_module(run_spvls):
    assert run_spvls("wgsl", "bad.spvasm")[:2] == (1, "")
    status, wgsl, stderr = run_spvls("wgsl", "--partial", "bad.spvasm")
    assert (status, "@compute" in wgsl, "%idnex" in stderr) == (0, True, True)


def test_a_closed_pipe_prints_nothing():
    with subprocess.Popen(
        [*COMMAND, "dis", "-"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.close()
        process.stdin.write(SQUARES.encode())
        process.stdin.close()
        assert process.stderr.read() == b""


def test_an_interrupt_prints_nothing():
    def allow_interrupts():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(
        [*COMMAND, "check", "-"], stdin=subprocess.PIPE, stderr=subprocess.PIPE, preexec_fn=allow_interrupts
    ) as process:
        # More than a pipe holds, so the write returns only once the command is reading.
        process.stdin.write(b"; filler\n" * 200_000)
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        process.stdin.close()
        assert (process.stderr.read(), process.wait()) == (b"", 130)


@pytest.mark.parametrize(("command", "name"), [("fmt", "wide.spvasm"), ("check", "wide.spvasm"), ("dis", "wide.spv")])
def test_utf16_file_is_reported_and_unchanged(run_spvls, tmp_path, command, name):
    output = spvcore.assemble(SQUARES).decode("latin-1") if command == "dis" else SQUARES
    (tmp_path / name).write_text(output, "utf-16")
    original_bytes = (tmp_path / name).read_bytes()
    status, *streams = run_spvls(command, name)
    assert (status, "UTF-16" in "".join(streams)) == (1, True)
    assert (tmp_path / name).read_bytes() == original_bytes


SPECIALIZABLE = SQUARES.replace("%void = ", "OpDecorate %scale SpecId 3\n%void = ").replace(
    "%uint_0 = ", "%scale = OpSpecConstant %uint 1\n%uint_0 = "
)


@pytest.mark.parametrize("command", ["wgsl", "check"])
def test_spec_flag_requires_declared_spec_id(run_spvls, tmp_path, command):
    (tmp_path / "scaled.spvasm").write_text(SPECIALIZABLE)
    status, _, stderr = run_spvls(command, "scaled.spvasm", "--spec", "3=2", "--spec", "4=2")
    assert (status, "SpecId 4 (declared SpecIds: 3)" in stderr) == (2, True)
    assert run_spvls(command, "scaled.spvasm", "--spec", "3=2")[0] == 0
    (tmp_path / "spvls.toml").write_text('spec = ["4=2"]\n')
    assert run_spvls(command, "scaled.spvasm")[0] == 0


def test_spec_id_may_be_declared_in_only_one_input(run_spvls, tmp_path):
    (tmp_path / "scaled.spvasm").write_text(SPECIALIZABLE)
    flags = ["--target-env", "webgpu", "--spec", "3=2", "--format", "json"]
    assert run_spvls("check", "good.spvasm", "scaled.spvasm", *flags) == (0, "[]\n", "")


@pytest.mark.parametrize("command", ["as", "dis"])
def test_a_surprising_literal_is_reported_when_assembling(run_spvls, command):
    text = BROKEN.replace("OpConstant %uint 0", "OpConstant %uint 010")
    status, _, stderr = run_spvls(command, "-", "-o", "out", stdin=text.encode())
    assert (status, stderr.count("warning[surprising-literal]"), "error" in stderr) == (0, 1, False)


def test_the_project_file_of_the_working_directory_does_not_apply_above_it(run_shell):
    result = run_shell("mkdir inner; cd inner; echo 'unknown = 1' > spvls.toml; spvls check ../good.spvasm")
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize("removed_byte_count", [2, 16])
def test_a_truncated_binary_is_partly_disassembled(run_spvls, tmp_path, removed_byte_count):
    (tmp_path / "truncated.spv").write_bytes(spvcore.assemble(SQUARES)[:-removed_byte_count])
    status, stdout, stderr = run_spvls("dis", "truncated.spv")
    assert (status, "OpIMul" in stdout, "error[bad-binary]" in stderr) == (1, True, True)
    assert (
        run_spvls("dis", "truncated.spv", "-o", "new.spvasm")[0]
        == run_spvls("dis", "truncated.spv", "-o", "good.spvasm")[0]
        == 1
    )
    assert ((tmp_path / "new.spvasm").read_text(), (tmp_path / "good.spvasm").read_text()) == (stdout, SQUARES)


def test_target_does_not_override_binary_version(run_spvls):
    binary = spvcore.assemble(SQUARES, spvcore.Options.from_flags(["--target-env", "spv1.3"]))
    assert run_spvls("check", "--target-env", "vulkan1.0", "-", stdin=binary)[0] == 1
