"""The command lines of scripts that were written for SPIRV-Tools."""

import spvcore
from tests.support.fixtures import SQUARES
from tests.support.grammars import WIDGET_MODULE, write_vendor_grammar


def test_commands_default_to_stdin_and_as_to_out_spv(run_shell, tmp_path):
    result = run_shell("spvls as < good.spvasm && spvls val < out.spv && spvls dis --raw-id < out.spv")
    binary = (tmp_path / "out.spv").read_bytes()
    assert binary == spvcore.assemble(SQUARES)
    expected = spvcore.disassemble(binary, spvcore.Options.from_flags(["--raw-id"]))
    assert (result.returncode, result.stdout, result.stderr) == (0, expected, "")


def test_val_reports_errors_on_stderr(run_shell):
    result = run_shell("spvls as bad.spvasm -o - | spvls val --target-env vulkan1.1 -")
    assert (result.returncode, result.stdout) == (1, "")
    assert "undefined-id" in result.stderr


def test_val_takes_only_binaries_from_a_directory(run_shell):
    result = run_shell("spvls as good.spvasm && spvls val .")
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


def test_flags_may_stand_between_files(run_shell):
    result = run_shell("spvls check good.spvasm --target-env vulkan1.2 bad.spvasm")
    assert "2 files" in result.stdout
    assert "vulkan1.2" in result.stdout
    assert run_shell("spvls fmt good.spvasm --check bad.spvasm").stderr == ""


def test_last_color_flag_applies_but_not_to_a_file(run_shell):
    assert "\x1b[" in run_shell("spvls dis --no-color good.spvasm --color").stdout
    plain = run_shell("spvls dis --color good.spvasm --no-color").stdout
    assert plain == spvcore.disassemble(spvcore.assemble(SQUARES))
    assert run_shell("spvls dis --color good.spvasm -o out.spvasm && cat out.spvasm").stdout == plain


def test_grammar_of_project_file_applies_only_to_its_tree(run_shell, tmp_path):
    project = tmp_path / "vendor"
    project.mkdir()
    write_vendor_grammar(project / "grammar")
    (project / "spvls.toml").write_text('grammar = "grammar"')
    # The padding makes the batch large enough for worker processes.
    for path in (project / "a.spvasm", tmp_path / "b.spvasm"):
        path.write_text(WIDGET_MODULE + f"; {'padding ' * 100}\n" * 200)
    script = "spvls as vendor/a.spvasm -o vendor/a.spv && spvls check vendor/a.spvasm b.spvasm vendor/a.spv"
    result = run_shell(script)
    assert "b.spvasm:1:14" in result.stdout
    assert "vendor/" not in result.stdout
    assert "OpSpinACME" in run_shell("spvls dis vendor/a.spv").stdout
    assert run_shell("spvls val --grammar vendor/grammar b.spvasm vendor/a.spvasm").returncode == 0


def test_dis_reads_a_hex_dump(run_shell):
    header = "0x07230203, 0x00010000, 0x00080001, 0x2, 0x0,"
    assert run_shell(f"echo '{header} 0x00020013, 0x1' | spvls dis").stdout.endswith("%void = OpTypeVoid\n")
    result = run_shell(f"echo '{header} 0xZZ' | spvls dis")
    assert result.returncode == 1
    assert "'0xZZ' on line 1" in result.stderr
