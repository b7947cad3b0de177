"""`spvls wgsl --output-dir`."""

import json

import pytest

import spvcore
from tests.support.cli import BROKEN
from tests.support.fixtures import SQUARES
from tests.support.large import generate_large_module

USES_DOUBLES = (
    SQUARES.replace("OpCapability Shader", "OpCapability Shader\nOpCapability Float64")
    .replace("%words = OpTypeRuntimeArray", "%double = OpTypeFloat 64\n%words = OpTypeRuntimeArray")
    .replace(
        "%square = OpIMul %uint %index %index", "%d = OpConvertUToF %double %index\n%square = OpConvertFToU %uint %d"
    )
)


def write_files(directory, contents):
    for name, content in contents.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def list_files(directory):
    return sorted(path.relative_to(directory).as_posix() for path in directory.rglob("*") if path.is_file())


def test_tree_is_mirrored_and_errors_are_summarized_by_cause(run_shell, tmp_path):
    library = {"a.spvasm": USES_DOUBLES, "b.spvasm": BROKEN, "c.spvasm": USES_DOUBLES, "README.md": "Shaders"}
    write_files(tmp_path / "shaders", library | {"post/blur.comp.spv": spvcore.assemble(SQUARES), "z.spvasm": SQUARES})
    result = run_shell("spvls wgsl shaders --output-dir web/out")
    output_directory = tmp_path / "web/out"
    assert (result.returncode, result.stdout) == (1, "")
    assert list_files(output_directory) == ["post/blur.comp.json", "post/blur.comp.wgsl", "z.json", "z.wgsl"]
    translation = spvcore.to_wgsl(SQUARES)
    assert (output_directory / "z.wgsl").read_text() == translation.code
    assert json.loads((output_directory / "z.json").read_text()) == translation.interface
    doubles, undefined, total = result.stderr.partition("Files  Cause\n")[2].splitlines()
    assert (doubles.split()[:2], doubles.endswith("(shaders/a.spvasm, ...)")) == (["2", "[wgsl-type]"], True)
    assert undefined == "    1  [undefined-id] %id is not defined (shaders/b.spvasm)"
    assert total == "2 of 5 files translated to web/out; 3 failed"


def test_batch_that_uses_workers_matches_python_api(run_shell, tmp_path):
    text = generate_large_module(3_000)
    write_files(tmp_path / "many", {f"{index}.spvasm": text for index in range(4)} | {"2.spv": b"not SPIR-V"})
    assert run_shell("spvls wgsl many --output-dir out").returncode == 1
    assert [path.read_text() for path in (tmp_path / "out").glob("*.wgsl")] == [spvcore.to_wgsl(text).code] * 4


def test_inputs_with_one_stem_get_different_outputs(run_shell, tmp_path):
    write_files(tmp_path, {"x/a.spvasm": SQUARES, "x/a.spv": spvcore.assemble(SQUARES), "y/a.spvasm": SQUARES})
    assert run_shell("spvls wgsl x y/a.spvasm ./y/../y/a.spvasm --output-dir out").returncode == 0
    names = [name for name in list_files(tmp_path / "out") if name.endswith(".wgsl")]
    assert names == ["x/a.spv.wgsl", "x/a.spvasm.wgsl", "y/a.wgsl"]


def test_outputs_of_a_file_that_now_fails_are_renamed(run_shell, tmp_path):
    script = """
        spvls wgsl good.spvasm --output-dir out --source-maps
        echo '// edited' >> out/good.wgsl
        cp bad.spvasm good.spvasm
        spvls wgsl good.spvasm --output-dir out"""
    result = run_shell(script)
    assert (result.returncode, "Renamed 3 outputs" in result.stderr) == (1, True)
    assert list_files(tmp_path / "out") == ["good.json.stale", "good.wgsl.map.stale", "good.wgsl.stale"]
    assert (tmp_path / "out/good.wgsl.stale").read_text().endswith("// edited\n")


def test_unreadable_input_and_unwritable_output_do_not_stop_the_others(run_shell, tmp_path):
    write_files(tmp_path, {"blocked.spvasm": SQUARES, "out/blocked.wgsl/file": ""})
    result = run_shell("spvls wgsl missing.spv blocked.spvasm good.spvasm --output-dir out")
    assert result.returncode == 2
    assert "missing.spv: No such file" in result.stderr
    assert "out/blocked.wgsl: The output must be a file" in result.stderr
    assert list_files(tmp_path / "out") == ["blocked.wgsl/file", "good.json", "good.wgsl"]


def test_json_of_another_tool_is_neither_replaced_nor_renamed(run_shell, tmp_path):
    reflection = '{"entryPoints": []}'
    write_files(tmp_path, {"good.json": reflection, "bad.json": reflection})
    result = run_shell("spvls wgsl . --output-dir .")
    assert (result.returncode, "good.json: The file is not an interface" in result.stderr) == (2, True)
    assert {(tmp_path / name).read_text() for name in ("good.json", "bad.json")} == {reflection}


def test_partial_translations_are_written_and_counted(run_shell, tmp_path):
    result = run_shell("spvls wgsl . --partial --output-dir out")
    assert (result.returncode, result.stderr.splitlines()[-1]) == (
        0,
        "2 of 2 files translated to out; 1 only partially",
    )
    assert "// Not translated" in (tmp_path / "out/bad.wgsl").read_text()


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("spvls wgsl .", "requires --output-dir"),
        ("spvls wgsl . --output-dir out --source-map out.map", "use --source-maps"),
        ("spvls wgsl - --output-dir out", "stdin"),
        ("spvls wgsl good.spvasm --output-dir out --spec 9=1", "SpecId 9"),
        ("spvls wgsl good.spvasm --source-map good.spvasm", "would overwrite good.spvasm"),
        ("mkdir out; ln -s ../good.spvasm out/bad.wgsl; spvls wgsl . --output-dir out", "would overwrite good.spvasm"),
    ],
)
def test_usage_error_names_its_cause(run_shell, tmp_path, script, cause):
    result = run_shell(script)
    assert (result.returncode, cause in result.stderr) == (2, True)
    assert (tmp_path / "good.spvasm").read_text() == SQUARES
