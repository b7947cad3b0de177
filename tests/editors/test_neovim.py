import pytest

import spvcore
from tests.binary.test_round_trip import SPARSE_MODULE, build_binary, swap_bytes
from tests.editors.neovim import PLUGIN_DIRECTORY, Neovim
from tests.editors.polling import wait_until
from tests.support.hosts import INVALID_MODULE, MODULE, build_host


@pytest.fixture
def editor(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    editor = Neovim(tmp_path)
    yield editor
    last_error = editor.nvim.vvars["errmsg"]
    editor.close()
    assert not last_error


@pytest.fixture
def sum_editor(editor, sum_shader):
    """An editor with sum.spvasm open."""
    editor.open_file("sum.spvasm", sum_shader)
    return editor


@pytest.fixture
def split_editor(sum_editor):
    """An editor with sum.spvasm and its WGSL view open."""
    sum_editor.run_command("SpvShowWgsl")
    wait_until(lambda: "fn main(" in sum_editor.get_window_text("wgsl"))
    return sum_editor


def test_hover_and_wgsl_view_work_with_a_layout_error(editor, compiled_shader):
    editor.open_file("tint.spvasm", spvcore.disassemble(compiled_shader))
    assert editor.get_errors() == []

    editor.move_cursor_to("OpCapability")
    editor.send_keys("dd/OpTypeVoid<CR>p")
    wait_until(lambda: editor.get_errors() == [("layout-order", "OpCapability Shader")])

    editor.move_cursor_to("OpVectorTimesScalar")
    editor.send_keys("^K")
    hover = wait_until(lambda: editor.get_window_text("markdown"))
    assert hover.startswith("```wgsl")
    assert " * " in hover.split("```")[1]

    editor.run_command("SpvShowWgsl")
    wgsl = wait_until(lambda: editor.get_window_text("wgsl"))
    assert "@fragment" in wgsl
    assert "tint.strength" in wgsl


def test_quick_fix_corrects_misspelled_id(sum_editor):
    sum_editor.run_command("%s/%before %count/%before %cuont")
    wait_until(lambda: sum_editor.get_status() == "spv1.6: 1 error")
    sum_editor.execute_lua("vim.ui.select = function(choices, _, choose) choose(choices[1]) end")
    sum_editor.move_cursor_to("%cuont")
    sum_editor.send_keys("gra")
    wait_until(lambda: sum_editor.get_status() == "spv1.6: valid")
    assert "%before %count" in sum_editor.get_window_text("spvasm")


@pytest.mark.parametrize(("suffix", "severity"), [("cpp", 2), ("amber", 1)])
def test_host_file_has_diagnostic_quick_fix_hover_and_wgsl_view(editor, suffix, severity):
    editor.open_file(f"test.{suffix}", build_host(suffix, MODULE.replace("%uint 7", "%uint 4242"), INVALID_MODULE))
    (diagnostic,) = editor.execute_lua("return vim.diagnostic.get(0, { severity = ... })", severity)
    assert editor.nvim.current.buffer[diagnostic["lnum"]][diagnostic["col"] : diagnostic["end_col"]] == "%sevne"

    editor.execute_lua("vim.ui.select = function(choices, _, choose) choose(choices[1]) end")
    editor.move_cursor_to("%sevne")
    editor.send_keys("gra")
    wait_until(lambda: editor.get_status() == "spv1.6: valid")
    wait_until(lambda: editor.execute_lua("return (vim.lsp.semantic_tokens.get_at_pos() or {})[1]"))

    editor.send_keys("^K")
    assert wait_until(lambda: editor.get_window_text("markdown")).startswith("```wgsl")

    editor.run_command("SpvShowWgsl")
    wait_until(lambda: "7u" in editor.get_window_text("wgsl"))
    editor.move_cursor_to("4242")
    wait_until(lambda: "4242" in editor.get_window_text("wgsl"))


def test_host_file_is_attached_once_it_has_assembly_and_is_not_formatted(sum_editor):
    def count_clients(method=None):
        return sum_editor.execute_lua(
            "return #vim.lsp.get_clients({ bufnr = 0, method = (...) or nil })", method or False
        )

    sum_editor.run_command("edit main.cpp")
    sum_editor.execute_lua("vim.wait(0)")
    assert count_clients() == 0
    sum_editor.send_keys('iRun(R"(<CR>%sum = OpIAd %int %a %b<CR>)");<Esc>')
    wait_until(lambda: sum_editor.get_status() == "spv1.6: 1 error")
    assert count_clients("textDocument/hover") == 1
    assert count_clients("textDocument/formatting") == count_clients("textDocument/rename") == 0
    assert sum_editor.nvim.current.buffer.options["formatexpr"] == ""

    # Enabling another server detaches the clients whose file types do not include the buffer's.
    sum_editor.execute_lua("vim.lsp.config('other', { cmd = { 'other' }, filetypes = {} }); vim.lsp.enable('other')")
    assert count_clients() == 1

    sum_editor.run_command("buffer sum.spvasm")
    assert count_clients("textDocument/formatting") == 1


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [("a.asm.vk.comp", MODULE, True), ("a.txt", f"; SPIR-V\n{MODULE}", True), ("a.asm.comp", "#version 450", False)],
    ids=["name", "header", "generated"],
)
def test_assembly_is_recognized_by_name_or_header(editor, name, text, expected):
    (editor.directory / name).write_text(text)
    editor.run_command(f"edit {name}")
    assert (editor.nvim.current.buffer.options["filetype"] == "spvasm") == expected


def test_wgsl_view_updates_after_edit_and_is_read_only(split_editor):
    split_editor.move_cursor_to("100")
    split_editor.send_keys("cw4242<Esc>")
    wait_until(lambda: "4242" in split_editor.get_window_text("wgsl"))
    assert not split_editor.find_window("wgsl").buffer.options["modifiable"]


def test_wgsl_view_equals_full_translation_after_lines_move(split_editor):
    split_editor.move_cursor_to("OpMemoryModel")
    split_editor.send_keys("yyp0C; one<CR><Esc>")
    split_editor.move_cursor_to("100")
    split_editor.send_keys("cw4242<Esc>")

    def is_up_to_date():
        expected = spvcore.to_wgsl(split_editor.get_window_text("spvasm"), partial=True).code
        return "4242" in expected and split_editor.get_window_text("wgsl").strip() == expected.strip()

    wait_until(is_up_to_date)
    split_editor.move_cursor_to("%sums = OpVariable")
    wait_until(lambda: "var<storage" in split_editor.get_highlighted_text("wgsl"))


def test_cursor_is_synchronized_in_both_directions(split_editor):
    split_editor.move_cursor_to("OpULessThan")
    wait_until(lambda: " < " in split_editor.get_highlighted_text("wgsl"))
    assert " < " in split_editor.get_cursor_line("wgsl")

    split_editor.run_command("wincmd w")
    split_editor.move_cursor_to("var<storage")
    wait_until(lambda: "%sums = OpVariable" in split_editor.get_highlighted_text("spvasm"))
    assert "%sums = OpVariable" in split_editor.get_cursor_line("spvasm")
    assert split_editor.get_highlighted_text("wgsl") == ""


def test_wgsl_view_clears_highlights_on_close_and_is_not_duplicated(split_editor):
    split_editor.run_command("wincmd w")
    split_editor.move_cursor_to("var<storage")
    wait_until(lambda: split_editor.get_highlighted_text("spvasm"))
    split_editor.send_keys("q")
    wait_until(lambda: not split_editor.find_window("wgsl"))
    assert split_editor.get_highlighted_text("spvasm") == ""

    split_editor.run_command("SpvShowWgsl")
    split_editor.run_command("SpvShowWgsl")
    assert len(split_editor.nvim.windows) == 2


@pytest.mark.parametrize("command", ["edit notes.txt", "bwipeout", "close"])
def test_wgsl_view_closes_with_source_buffer(split_editor, command):
    split_editor.run_command(command)
    wait_until(lambda: not split_editor.find_window("wgsl"))


def test_wgsl_view_follows_current_buffer(split_editor, sum_shader):
    split_editor.open_file("other.spvasm", sum_shader.replace("100", "4242"))
    wait_until(lambda: "4242" in split_editor.get_window_text("wgsl"))
    split_editor.run_command("split sum.spvasm")
    wait_until(lambda: "100" in split_editor.get_window_text("wgsl"))
    assert len(split_editor.nvim.windows) == 3


@pytest.mark.parametrize("command", ["saveas", "file"])
def test_wgsl_view_updates_after_source_is_renamed(split_editor, command):
    split_editor.run_command(f"{command} copy.spvasm")
    split_editor.run_command("%s/100/4242")
    wait_until(lambda: "4242" in split_editor.get_window_text("wgsl"))
    assert split_editor.find_window("wgsl").buffer.name.endswith("/copy.wgsl")


def test_inlined_constant_highlights_its_uses(split_editor):
    split_editor.move_cursor_to("%uint_1 =")
    wait_until(lambda: "count" in split_editor.get_highlighted_text("wgsl"))


def test_status_reports_server_exit(sum_editor):
    sum_editor.execute_lua("vim.lsp.get_clients()[1].rpc.terminate()")
    wait_until(lambda: sum_editor.get_status() == "spvls is not running")


def test_status_reports_deleted_binary(editor, compiled_shader, tmp_path):
    editor.open_file("tint.spv", compiled_shader)
    (tmp_path / "tint.spv").unlink()
    editor.run_command("doautocmd CursorHold")
    assert editor.get_status() == "The .spv was deleted"


def test_target_list_starts_with_current_target_and_webgpu(sum_editor):
    sum_editor.execute_lua("vim.ui.select = function(items, opts) _G.labels = vim.tbl_map(opts.format_item, items) end")
    sum_editor.run_command("SpvTarget")
    assert sum_editor.execute_lua("return labels")[:3] == ["spv1.6 (current)", "webgpu", "spv1.0"]


def test_wgsl_view_updates_after_source_reload(split_editor, sum_shader, tmp_path):
    (tmp_path / "sum.spvasm").write_text(sum_shader.replace("100", "4242"))
    split_editor.run_command("edit!")
    wait_until(lambda: "4242" in split_editor.get_window_text("wgsl"))


def test_block_list_shows_edges_and_jumps_to_label(sum_editor):
    sum_editor.run_command("SpvShowCfg")
    blocks = wait_until(lambda: sum_editor.get_window_text("qf")).splitlines()
    assert [line.split("|")[0] for line in blocks] == ["%entry", "%loop", "%body", "%step", "%done"]
    assert all(edge in blocks[1] for edge in ("merge → %done", "continue → %step", "true → %body"))
    assert "┌ loop: " in blocks[1]
    assert "│ ┌ continue: → %loop" in blocks[3]
    sum_editor.send_keys("3G<CR>")
    wait_until(lambda: "%body = OpLabel" in sum_editor.nvim.current.line)


def test_comparison_with_binary_shows_only_the_edit_and_has_hover_on_each_side(sum_editor, sum_shader, tmp_path):
    (tmp_path / "an edit.spv").write_bytes(spvcore.assemble(sum_shader.replace("OpIAdd", "OpIMul", 1)))
    nvim = sum_editor.nvim
    sum_editor.run_command(r"SpvCompare an\ edit.spv")
    wait_until(lambda: len(nvim.tabpages) == 2)
    for window, opcode in zip(nvim.current.tabpage.windows, ("OpIAdd", "OpIMul"), strict=True):
        nvim.current.window = window
        changed = [line for number, line in enumerate(window.buffer, 1) if nvim.funcs.diff_hlID(number, 1)]
        assert [line.split()[:3] for line in changed] == [["%total", "=", opcode]]
        sum_editor.move_cursor_to("%total =")
        assert opcode in sum_editor.read_hover()

    sum_editor.run_command("tabclose")
    sum_editor.run_command(r"SpvCompareWgsl an\ edit.spv")
    wait_until(lambda: "before + count" in sum_editor.get_window_text("wgsl"))
    assert "before * count" in "\n".join(nvim.current.tabpage.windows[1].buffer)


def test_optimized_binary_is_compared_reduced_to_one_store_and_saved(editor, reduction, tmp_path):
    nvim, logged_id = editor.nvim, reduction.logged_id
    (tmp_path / "lighting.spv").write_bytes(reduction.unoptimized)
    editor.open_file("lighting.opt.spv", reduction.optimized)
    editor.run_command(f"SpvGoto {logged_id}")
    wait_until(lambda: f"{logged_id} = OpFDiv" in nvim.current.line)

    editor.run_command("SpvCompare lighting.spv")
    wait_until(lambda: len(nvim.tabpages) == 2)
    assert f"{logged_id} = OpFDiv" in nvim.current.line
    assert "scene.far" in editor.read_hover()
    editor.run_command("wincmd l")
    editor.move_cursor_to("OpFunctionCall %float %linearizeDepth")
    assert "= linearizeDepth" in editor.read_hover()

    editor.run_command("tabclose")
    editor.send_keys("j0")
    editor.apply_code_action("Keep only what this OpStore depends on")
    wait_until(lambda: nvim.current.buffer.options["modified"])
    assert "OpStore %depth" in nvim.current.line
    editor.run_command("write")
    reduction.check_reduced((tmp_path / "lighting.opt.spv").read_bytes())


@pytest.mark.parametrize(
    ("buffer_name", "path", "expected"),
    [
        (r"C:\My Shaders\$HOME.spv", "c:/My Shaders/$HOME.spv", True),
        (r"\\server\share\a.spv", "//server/share/a.spv", True),
        (r"C:\shaders\a.spv", "D:/shaders/a.spv", False),
    ],
)
def test_write_recognizes_the_buffer_file_in_windows_forms(editor, buffer_name, path, expected):
    script = """
        local buffer_name, path = ...
        local normalize = vim.fs.normalize
        vim.fs.normalize = function(name, options)
          return normalize(name, vim.tbl_extend('force', options or {}, { win = true }))
        end
        vim.api.nvim_buf_get_name = function() return buffer_name end
        return require('spvls.binary').is_buffer_file(0, path)
    """
    assert editor.execute_lua(script, buffer_name, path) == expected


def test_target_command_writes_settings_comment(sum_editor):
    assert sum_editor.nvim.funcs.getcompletion("SpvTarget web", "cmdline") == ["webgpu"]
    sum_editor.run_command("SpvTarget webgpu")
    wait_until(lambda: sum_editor.get_status() == "webgpu: valid")
    assert "; spvls: --target-env webgpu" in sum_editor.get_window_text("spvasm")


def test_settings_are_sent_to_server(editor, sum_shader):
    editor.configure_server(settings={"spvls": {"targetEnv": "vulkan1.2"}})
    editor.open_file("sum.spvasm", sum_shader)
    wait_until(lambda: editor.get_status() == "vulkan1.2: valid")


def test_write_command_assembles_buffer(sum_editor, sum_shader, tmp_path):
    sum_editor.run_command("SpvWrite my sum.spv")
    wait_until(lambda: "Wrote my sum.spv" in sum_editor.get_notifications())
    assert (tmp_path / "my sum.spv").read_bytes() == spvcore.assemble(sum_shader)


def test_write_command_confirms_replacement_and_reports_error_count(editor, sum_shader, tmp_path):
    text = sum_shader.replace("%before %count", "%before %cuont")
    editor.open_file("sum.spvasm", text)
    (tmp_path / "sum.spv").write_bytes(b"reproducer")
    editor.execute_lua(
        "vim.ui.select = function(items, _, choose) vim.schedule(function() choose(items[choice]) end) end"
    )
    editor.execute_lua("_G.choice = 2; vim.cmd.SpvWrite()")
    wait_until(lambda: "not confirmed" in editor.get_notifications())
    assert (tmp_path / "sum.spv").read_bytes() == b"reproducer"
    editor.execute_lua("_G.choice = 1; vim.cmd.SpvWrite()")
    wait_until(lambda: "Wrote sum.spv; the module is invalid (1 error)" in editor.get_notifications())
    assert (tmp_path / "sum.spv").read_bytes() == spvcore.assemble(text)


def test_binary_opens_as_disassembly_and_is_not_overwritten_with_text(editor, compiled_shader, tmp_path):
    text = spvcore.disassemble(compiled_shader, spvcore.Options(round_trip=True))
    editor.open_file("it's $(odd).spv", compiled_shader)
    assert editor.get_window_text("spvasm") == text.rstrip()
    editor.move_cursor_to("%tint = OpVariable")
    editor.send_keys("K")
    wait_until(lambda: "var<uniform> tint" in editor.get_window_text("markdown"))

    editor.run_command("write!")
    assert (tmp_path / "it's $(odd).spv").read_bytes() == compiled_shader
    editor.run_command("write copy.spvasm")
    assert (tmp_path / "copy.spvasm").read_text() == text


def test_binary_is_edited_and_saved(editor, tmp_path):
    path, original = tmp_path / "sum.spv", swap_bytes(build_binary())
    edited = swap_bytes(build_binary(SPARSE_MODULE.replace("OpIAdd", "OpIMul")))
    editor.open_file(path.name, original)
    editor.run_command("SpvGoto %22")
    wait_until(lambda: "OpIAdd" in editor.nvim.current.line)

    editor.run_command("substitute/OpIAdd/OpIMu/ | write")
    assert "OpIMu" in editor.get_notifications()
    assert path.read_bytes() == original
    assert editor.nvim.current.buffer.options["modified"]

    editor.run_command("substitute/OpIMu/OpIMul/ | write")
    assert path.read_bytes() == edited
    assert not editor.nvim.current.buffer.options["modified"]

    path.write_bytes(original)
    editor.run_command("write")
    assert "changed on disk" in editor.get_notifications()
    assert path.read_bytes() == original
    editor.run_command("write!")
    assert path.read_bytes() == edited

    path.write_bytes(original)
    editor.run_command("doautocmd FocusGained")
    assert "OpIAdd" in editor.get_window_text("spvasm")


def test_new_id_keeps_its_number_after_saving(editor):
    editor.open_file("sum.spv", build_binary())
    editor.move_cursor_to("OpIAdd")
    editor.run_command("put ='%copy = OpCopyObject %uint %22' | write")
    assert editor.nvim.current.line.endswith("; id 60")


def test_target_command_applies_to_disassembly(editor, compiled_shader):
    editor.open_file("tint.spv", compiled_shader)
    editor.run_command("SpvTarget webgpu")
    wait_until(lambda: editor.get_status() == "webgpu: valid")
    editor.run_command("write")
    assert (editor.directory / "tint.spv").read_bytes() == compiled_shader


def test_truncated_binary_shows_its_complete_instructions_and_an_error(editor, sum_shader):
    editor.open_file("truncated.spv", spvcore.assemble(sum_shader)[:30])
    assert "OpCapability Shader" in editor.get_window_text("spvasm")
    assert "truncated.spv" in editor.get_notifications()


def test_malformed_binary_reports_error(editor, tmp_path):
    (tmp_path / "short.spv").write_bytes(b"\x03\x02\x23\x07")
    editor.run_command("edit short.spv")
    assert "short.spv" in editor.get_notifications()


def test_comment_toggling_and_syntax_groups(sum_editor):
    sum_editor.move_cursor_to("OpReturn")
    sum_editor.send_keys("gcc")
    wait_until(lambda: sum_editor.nvim.current.line.strip() == "; OpReturn")
    groups = {"Adds": "Comment", "%limit": "Id", "OpPhi": "Opcode", "100": "Number", "GLSL450": "Enumerant"}
    for text, group in groups.items():
        sum_editor.move_cursor_to(text)
        assert sum_editor.nvim.eval("synID(line('.'), col('.'), 1)->synIDattr('name')") == f"spvasm{group}"


def test_health_check_lists_executable_and_buffers(sum_editor):
    sum_editor.run_command("checkhealth spvls")
    report = wait_until(lambda: sum_editor.get_window_text("checkhealth"))
    assert "OK spvls " in report
    assert "OK Attached to sum.spvasm" in report


def test_missing_server_reports_install_hint(editor, tmp_path):
    editor.configure_server(cmd=[str(tmp_path / "absent")])
    editor.run_command("edit new.spvasm")
    assert "pip install" in editor.get_notifications()
    editor.run_command("silent! checkhealth spvls")
    assert "ERROR Not found" in wait_until(lambda: editor.get_window_text("checkhealth"))


def test_every_command_has_help(editor, tmp_path):
    (tmp_path / "spvls.txt").write_bytes((PLUGIN_DIRECTORY / "doc/spvls.txt").read_bytes())
    editor.run_command("helptags .")
    tags = {line.split("\t")[0] for line in (tmp_path / "tags").read_text().splitlines()}
    commands = {f":{name}" for name in editor.nvim.funcs.getcompletion("Spv", "command")}
    assert commands == {tag for tag in tags if tag.startswith(":")}
