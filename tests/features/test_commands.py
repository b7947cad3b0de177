import os
import shutil
import stat
from pathlib import Path

import pytest

import spvcore
from tests.support.lsp import LspClient, ResponseError


def get_lenses(buffer):
    return [(buffer.get_text(lens["range"]), lens["command"]["command"]) for lens in buffer.request_feature("codeLens")]


def test_lenses_name_the_servers_commands_or_the_plug_ins(shader, lights):
    assert get_lenses(shader()) == [
        ("%dim", "spvls.openWgsl"),
        ("%dim", "spvls.openCfg"),
        ("%main", "spvls.openWgsl"),
        ("%main", "spvls.openCfg"),
        ("%main", "spvls.writeSpv"),
    ]
    with LspClient() as plug_in:
        buffer = plug_in.initialize(initializationOptions={"views": True}).open_document(lights)
        assert get_lenses(buffer)[:2] == [("%dim", "spvls.view.wgsl"), ("%dim", "spvls.view.cfg")]


def test_graph_of_the_function_at_a_line(editor, shader):
    buffer = shader()
    graph = editor.execute_command("spvls.showCfg", buffer.uri, buffer.find_cursor("|OpStore")["line"])
    assert graph["function"] == "%main"
    assert graph["blocks"][3] == {
        "id": "%step",
        "line": buffer.find_cursor("|%step = ")["line"],
        "lines": ["%next = OpIAdd %int %i %int_1", "OpBranch %loop"],
        "reachable": True,
    }
    assert [(edge["to"], edge["kind"], edge["label"]) for edge in graph["edges"] if edge["from"] == "%loop"] == [
        ("%body", "branch", "true"),
        ("%done", "branch", "false"),
        ("%done", "merge", "merge"),
        ("%step", "continue", "continue"),
    ]


def test_constructs_are_nested_and_replace_merge_edges_in_dot(editor, shader):
    buffer = shader()
    graph = editor.execute_command("spvls.showCfg", buffer.uri, buffer.find_cursor("|OpStore")["line"])
    assert graph["constructs"] == [
        {"kind": "loop", "parent": None, "entry": 1, "merge": 4, "blocks": [1, 2]},
        {"kind": "continue", "parent": 0, "entry": 3, "merge": 4, "blocks": [3]},
    ]
    assert graph["dot"].splitlines()[-5:-1] == [
        '  subgraph cluster_0 { label="loop %loop"; color=orange; "%loop"; "%body";',
        '  subgraph cluster_1 { label="continue %step"; color=darkgreen; "%step";',
        "  }",
        "  }",
    ]
    assert "dashed" not in graph["dot"]


def test_switch_edges_carry_their_cases_and_strings_stay_text_in_dot(editor, shader):
    buffer = shader("OpReturnValue %dimmed", 'OpName %x "a\\"&\\\\N"\nOpSwitch %int_0 %a 1 %a 2 %a\n%a = OpLabel')
    graph = editor.execute_command("spvls.showCfg", buffer.uri, 0)
    assert [edge["label"] for edge in graph["edges"]] == ["default, 1, 2"]
    assert r"OpName %x \"a\\\"&amp;\\\\N\"\l" in graph["dot"]


@pytest.mark.parametrize(("name", "expected"), [("spvls.openWgsl", "fn dim("), ("spvls.openCfg", 'digraph "%dim"')])
def test_editor_with_no_plug_in_is_sent_to_a_private_file(editor, shader, name, expected):
    buffer = shader()
    path = Path(editor.execute_command(name, buffer.uri, buffer.find_cursor("|%dim = ")["line"])["path"])
    shown = editor.wait_for_method("window/showDocument")
    assert shown["uri"] == path.as_uri()
    assert expected in path.read_text().splitlines()[shown["selection"]["start"]["line"]]
    assert stat.S_IMODE(path.parent.stat().st_mode) == 0o700
    shutil.rmtree(path.parent)


def test_wgsl_file_of_an_invalid_module_starts_with_the_error_count(editor, shader):
    buffer = shader("OpFAdd", "OpIAdd")
    path = Path(editor.execute_command("spvls.openWgsl", buffer.uri, buffer.find_cursor("|%dim = ")["line"])["path"])
    lines = path.read_text().splitlines()
    assert lines[0] == "// Preview only: the module has 1 error."
    assert "fn dim(" in lines[editor.wait_for_method("window/showDocument")["selection"]["start"]["line"]]
    shutil.rmtree(path.parent)


def test_view_directory_is_recreated_and_deleted_on_exit(lights):
    with LspClient() as editor:
        buffer = editor.initialize().open_document(lights)
        shutil.rmtree(Path(editor.execute_command("spvls.openWgsl", buffer.uri)["path"]).parent)
        path = Path(editor.execute_command("spvls.openWgsl", buffer.uri)["path"])
        assert path.exists()
        editor.send_notification("exit", None)
        editor.process.wait()
    assert not path.parent.exists()


def test_write_rejects_pipe_and_unanchored_relative_path(editor, shader, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for path, reason in ((str(tmp_path / "pipe"), "not a file"), ("out.spv", "Save this file first")):
        with pytest.raises(ResponseError, match=reason):
            editor.execute_command("spvls.writeSpv", shader().uri, path)


def test_binary_is_written_beside_the_source_and_can_be_read_back(editor, shader, lights, tmp_path):
    buffer, binary = shader(uri=(tmp_path / "a b.spvasm").as_uri()), tmp_path / "a b.spv"
    assert editor.execute_command("spvls.writeSpv", buffer.uri) == {"path": str(binary)}
    assert binary.read_bytes() == spvcore.assemble(lights)
    assert editor.execute_command("spvls.disassemble", binary.as_uri()) == {
        "text": spvcore.disassemble(binary.read_bytes(), spvcore.Options(round_trip=True))
    }


@pytest.mark.parametrize(
    ("changes", "path", "reason"),
    [(("OpStore", "OpStor"), "out.spv", "line 74: "), ((), "a.spvasm", "overwrite"), ((), "no/a.spv", "No such file")],
)
def test_write_failure_reports_cause(editor, shader, tmp_path, changes, path, reason):
    buffer = shader(*changes, uri=(tmp_path / "a.spvasm").as_uri())
    with pytest.raises(ResponseError, match=reason):
        editor.execute_command("spvls.writeSpv", buffer.uri, path)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("comment", "expected"),
    [
        ("; SPIR-V", "; spvls: --target-env vulkan1.2\n; SPIR-V\n"),
        ("; spvls: --target-env=spv1.3 --skip-block-layout", "; spvls: --target-env vulkan1.2 --skip-block-layout\n"),
    ],
)
def test_setting_the_target_edits_the_files_comment(editor, shader, comment, expected):
    buffer = shader("; SPIR-V", comment)
    assert "vulkan1.2" in editor.execute_command("spvls.targets")
    editor.execute_command("spvls.setTarget", buffer.uri, "vulkan1.2")
    buffer.apply_edits(editor.wait_for_method("workspace/applyEdit")["edit"]["changes"][buffer.uri])
    assert buffer.text.startswith(expected)
