import re
import sys
from textwrap import indent

import pytest

import spvcore
from tests.binary.test_round_trip import SPARSE_MODULE, build_binary, swap_bytes
from tests.editors.polling import wait_until
from tests.editors.vscode import expect, launch_window, run_npm_script, write_settings
from tests.support.hosts import INVALID_MODULE, MODULE, build_host

# VS Code is slow to start, so the tests share one window and one xdist worker.
pytestmark = pytest.mark.xdist_group("vscode")


@pytest.fixture(scope="module")
def shared_window(tmp_path_factory):
    with launch_window(tmp_path_factory.mktemp("home"), tmp_path_factory.mktemp("shaders")) as window:
        yield window


@pytest.fixture
def window(shared_window, tmp_path):
    yield shared_window
    shared_window.page.screenshot(path=tmp_path / "final.png")
    shared_window.close_all_tabs()


@pytest.fixture
def sum_window(window, sum_shader):
    window.open_file("sum.spvasm", sum_shader)
    return window


def test_uris_are_handled_in_their_windows_forms():
    assert re.search(r"^# pass [1-9]", run_npm_script("test", "--test-reporter=tap"), re.M)


def test_server_starts_only_once_a_host_file_has_assembly(window):
    """This is the first test of the window, since the others start the server."""
    window.open_unchecked_file("main.cpp", "int main() { return 0; }\n")
    expect(window.host).to_contain_text("return 0")
    window.run_command("SPIR-V: Restart Server")
    assert not window.has_started_server()

    window.replace_text("return 0;", 'Run(R"(%sum = OpIAd %int %a %b )");')
    expect(window.status).to_contain_text("1 error")
    assert window.has_started_server()


@pytest.mark.parametrize(("suffix", "severity"), [("cpp", "warning"), ("amber", "error")])
def test_host_file_has_diagnostic_quick_fix_hover_and_preview(window, suffix, severity):
    # The light bulb needs indentation to appear in.
    modules = (indent(module, 8 * " ") for module in (INVALID_MODULE, MODULE.replace("%uint 7", "%uint 4242")))
    window.open_file(f"test.{suffix}", build_host(suffix, *modules))
    squiggles = window.host.locator(f".squiggly-{severity}")
    expect(squiggles).to_have_count(1)
    line = window.host.locator(".view-line", has_text="OpConstant").first
    wait_until(lambda: len(set(re.findall(r"mtk\d+", line.inner_html()))) > 2)

    window.open_code_actions("%sevne")
    expect(window.page.locator(".action-widget .focused")).to_contain_text("%seven")
    window.press_keys("Enter")
    expect(squiggles).to_have_count(0)

    window.show_hover("%total = OpIAdd")
    expect(window.hover.locator(".monaco-tokenized-source").first).to_contain_text(" + ")

    window.run_command("SPIR-V: Show WGSL")
    expect(window.wgsl).to_contain_text("7u")
    window.select_text("4242")
    expect(window.wgsl).to_contain_text("4242")


@pytest.mark.parametrize(("name", "header"), [("sum.asm.vk.comp", ""), ("dump.txt", "; SPIR-V\n")])
def test_assembly_is_recognized_by_name_or_header(window, name, header):
    window.open_file(name, header + MODULE)
    expect(window.source).to_be_visible()


def test_edit_shows_error_and_quick_fix_removes_it(sum_window):
    squiggles = sum_window.source.locator(".squiggly-error")
    sum_window.replace_text("%before %count", "%before %cuont")
    expect(squiggles).to_have_count(1)
    expect(sum_window.status).to_contain_text("1 error")

    sum_window.open_code_actions("%cuont")
    expect(sum_window.page.locator(".action-widget .focused")).to_contain_text("%count")
    sum_window.press_keys("Enter")
    expect(squiggles).to_have_count(0)
    expect(sum_window.status).to_contain_text("valid")


def test_enter_after_complete_token_inserts_newline_while_suggestions_are_open(window):
    window.open_file("new.spvasm", "")
    # The worst case: the opcodes are requested for the first token, and arrive after the second is complete.
    with window.suspend_server():
        window.type_text("OpCapability Shader", delay_milliseconds=30)
    expect(window.page.locator(".suggest-widget.visible .focused .label-name")).to_have_text("Shader")
    window.press_keys("Enter")
    expect(window.position).to_have_text("Ln 2, Col 1")


def test_hover_shows_highlighted_wgsl(sum_window):
    sum_window.show_hover("%total = OpIAdd")
    code = sum_window.hover.locator(".monaco-tokenized-source").first
    expect(code).to_contain_text("before + count")
    wait_until(lambda: len(set(re.findall(r"mtk\d+", code.inner_html()))) > 1)


def test_preview_updates_after_edit_and_synchronizes_cursor(sum_window):
    sum_window.run_command("SPIR-V: Show WGSL")
    expect(sum_window.wgsl).to_contain_text("fn main(")

    # The new lines shift the source map.
    sum_window.replace_text("%uint 100", "%uint 4242\n\n")
    expect(sum_window.wgsl).to_contain_text("4242")

    sum_window.select_text("OpULessThan")
    wait_until(lambda: " < " in sum_window.get_highlighted_text(sum_window.wgsl))

    sum_window.select_text("%uint_1 =")
    wait_until(lambda: "count + 1u" in sum_window.get_highlighted_text(sum_window.wgsl))

    sum_window.click_element(sum_window.wgsl.get_by_text("storage", exact=True))
    wait_until(lambda: "%sums = OpVariable" in sum_window.get_highlighted_text(sum_window.source))

    sum_window.type_text("x")
    expect(sum_window.wgsl).to_contain_text("read-only")


@pytest.mark.parametrize(
    ("command", "tab_title"), [("Show WGSL", "{}.wgsl"), ("Show Control-Flow Graph", "Control Flow: {}.spvasm")]
)
def test_view_follows_active_file_save_as_rename_and_reload(sum_window, sum_shader, command, tab_title):
    is_preview = command == "Show WGSL"
    content = sum_window.wgsl if is_preview else sum_window.graph.locator("main")
    view_tabs = sum_window.page.locator(".editor-group-container").nth(1).locator(".tab")
    sum_window.run_command(f"SPIR-V: {command}")
    expect(view_tabs).to_have_text([tab_title.format("sum")])
    expect(content).to_contain_text("count")
    sum_window.open_file("other.spvasm", sum_shader.replace("count", "tally"))
    expect(view_tabs).to_have_text([tab_title.format("other")])

    sum_window.save_as("copy.spvasm")
    expect(view_tabs).to_have_text([tab_title.format("copy")])
    sum_window.rename_file("copy.spvasm", "renamed.spvasm")
    expect(view_tabs).to_have_text([tab_title.format("renamed")])
    expect(content).to_contain_text("tally")

    with sum_window.page.expect_event("load"):
        sum_window.run_command("Developer: Reload Window")
    expect(content).to_contain_text("tally")
    (sum_window.workspace / "renamed.spvasm").unlink()


def test_graph_collapses_constructs_navigates_and_updates_after_edit(sum_window):
    sum_window.source.locator(".codelens-decoration a", has_text="control flow").click()
    blocks = sum_window.graph.locator(".block")
    expect(blocks).to_have_count(5)
    expect(sum_window.tabs.last).to_have_text("Control Flow: sum.spvasm")
    expect(sum_window.graph.locator(".edge.merge")).to_have_count(0)

    loop = sum_window.graph.get_by_role("button", name="loop %loop")
    loop.click()
    expect(blocks).to_have_count(2)
    expect(loop).to_contain_text("3 blocks")
    loop.click()

    sum_window.graph.get_by_role("button", name="%body").click()
    expect(sum_window.position).to_contain_text("Ln 31,")
    expect(sum_window.graph.locator(".current")).to_have_attribute("aria-label", "%body")
    expect(sum_window.graph.locator("nav a")).to_have_text(["%body", "loop %loop"])

    sum_window.replace_text("OpStore %slot %total", 'OpStore "<b>bold</b>"')
    expect(sum_window.graph.locator(".current")).to_contain_text("<b>bold</b>")


def test_graph_opens_on_cursor_block_zooms_about_pointer_and_fits(window):
    selection = """%if{0} = OpLabel\nOpSelectionMerge %if{1} None\nOpBranchConditional %true %then{0} %if{1}
        %then{0} = OpLabel\nOpBranch %if{1}\n"""
    body = "".join(selection.format(index, index + 1) for index in range(30))
    window.open_file(
        "chain.spvasm", f"%main = OpFunction %void None %fn\n{body}%if30 = OpLabel\nOpReturn\nOpFunctionEnd"
    )
    window.select_text("%then20 = OpLabel")
    window.run_command("SPIR-V: Show Control-Flow Graph")
    current = window.graph.locator(".current")
    expect(current).to_have_attribute("aria-label", "%then20")
    expect(current).to_be_in_viewport()
    expect(current.locator(".row").last).to_be_visible()

    neighbor = window.graph.locator("[aria-label='%if20'] rect")
    before = neighbor.bounding_box()
    window.page.mouse.move(before["x"] + 2, before["y"] + 2)
    window.page.keyboard.down("Control")
    window.page.mouse.wheel(0, 400)
    window.page.keyboard.up("Control")
    expect(current.locator(".row").last).to_be_hidden()
    expect(current.locator(".name")).to_be_visible()
    after = neighbor.bounding_box()
    assert (after["x"], after["y"]) == pytest.approx((before["x"], before["y"]), abs=4)

    window.graph.get_by_role("button", name="Fit").click()
    expect(current).to_have_attribute("aria-label", "selection %if20")
    for name in ("selection %if0", "%if30"):
        expect(window.graph.locator(f"[aria-label='{name}'] .name")).to_be_in_viewport()


def test_comparison_with_binary_shows_only_the_edit_and_has_hover_on_each_side(sum_window, sum_shader):
    (sum_window.workspace / "edited.spv").write_bytes(spvcore.assemble(sum_shader.replace("OpIAdd", "OpIMul", 1)))
    sum_window.select_text("%total = OpIAdd")
    sum_window.compare_with("SPIR-V: Compare with…", "edited.spv")
    sum_window.wait_for_diff_cursor("%total = OpIAdd")
    expect(sum_window.tabs.last).to_contain_text("sum.spvasm ↔ edited.spv")
    expect(sum_window.diff.locator(".modified .line-insert")).to_have_count(1)
    sum_window.check_diff_hover("original", "%total = OpIAdd", " + ")
    sum_window.check_diff_hover("modified", "%total = OpIMul", " * ")

    sum_window.click_element(sum_window.tabs.first)
    sum_window.compare_with("SPIR-V: Compare WGSL with…", "edited.spv")
    expect(sum_window.diff.locator(".editor.modified")).to_contain_text("before * count")


def test_optimized_binary_is_compared_reduced_to_one_store_and_saved(window, reduction):
    path, logged_id = window.workspace / "lighting.opt.spv", reduction.logged_id
    (window.workspace / "lighting.spv").write_bytes(reduction.unoptimized)
    window.open_file(path.name, reduction.optimized)
    window.go_to_id(logged_id)
    expect(window.source).to_contain_text(f"{logged_id} = OpFDiv")

    window.compare_with("SPIR-V: Compare with…", "lighting.spv")
    window.wait_for_diff_cursor(f"{logged_id} = OpFDiv")
    expect(window.tabs.last).to_contain_text("lighting.opt.spv ↔ lighting.spv")
    expect(window.diff.locator(".original .line-delete").first).to_be_attached()
    window.check_diff_hover("original", f"{logged_id} = OpFDiv", "scene.far")
    window.check_diff_hover("modified", "OpFunctionCall %float %linearizeDepth", "= linearizeDepth")

    window.click_element(window.tabs.last.locator(".tab-actions a"))
    window.open_code_actions("OpStore %depth")
    expect(window.page.locator(".action-widget .focused")).to_contain_text("Keep only what this OpStore depends on")
    window.press_keys("Enter")
    expect(window.tabs).to_have_class(re.compile("dirty"))
    expect(window.source.locator(".view-lines")).to_contain_text("OpStore %depth")
    window.press_keys("Control+s")
    expect(window.tabs).not_to_have_class(re.compile("dirty"))
    reduction.check_reduced(path.read_bytes())


def test_status_item_reports_server_exit_and_deleted_binary(window, compiled_shader):
    window.open_file("deleted.spv", compiled_shader)
    with window.kill_server():
        expect(window.status).to_contain_text("not running")
    window.run_command("SPIR-V: Restart Server")
    expect(window.status).to_contain_text("valid")
    window.run_command("Notifications: Clear All Notifications")

    (window.workspace / "deleted.spv").unlink()
    expect(window.status).to_contain_text("deleted")


def test_status_item_selects_target(sum_window):
    sum_window.select_target("webgpu")
    expect(sum_window.status).to_contain_text("webgpu: valid")
    expect(sum_window.source).to_contain_text("; spvls: --target-env webgpu")
    sum_window.status.click()
    expect(sum_window.page.locator(".quick-input-list .monaco-list-row").first).to_contain_text("webgpucurrent")


def test_code_lens_writes_binary(sum_window, sum_shader):
    sum_window.source.locator(".codelens-decoration a", has_text=".spv").click()
    expect(sum_window.notifications).to_contain_text("Wrote sum.spv")
    assert (sum_window.workspace / "sum.spv").read_bytes() == spvcore.assemble(sum_shader)


def test_write_command_confirms_replacement_and_reports_error_count(window, sum_shader):
    text = sum_shader.replace("%before %count", "%before %cuont")
    binary = window.workspace / "crash.spv"
    binary.write_bytes(b"reproducer")
    window.open_file("crash.spvasm", text)
    window.run_command("SPIR-V: Write .spv")
    expect(window.notifications).to_contain_text("crash.spv already exists")
    assert binary.read_bytes() == b"reproducer"
    window.notifications.get_by_role("button", name="Replace").click()
    expect(window.notifications).to_contain_text("Wrote crash.spv; the module is invalid (1 error)")
    assert binary.read_bytes() == spvcore.assemble(text)


def test_binary_opens_as_disassembly(window, compiled_shader, sum_shader):
    window.open_file("tint.spv", compiled_shader)
    expect(window.tabs).to_have_text(["tint.spv.spvasm"])
    window.show_hover("%tint = OpVariable")
    expect(window.hover).to_contain_text("var<uniform> tint")

    (window.workspace / "tint.spv").write_bytes(spvcore.assemble(sum_shader))
    window.press_keys("Control+Home")
    expect(window.source).to_contain_text("GLCompute")

    window.select_target("webgpu")
    expect(window.status).to_contain_text("webgpu: valid")


def test_binary_is_edited_and_saved(window):
    path, original = window.workspace / "edit.spv", swap_bytes(build_binary())
    window.open_file(path.name, original)
    expect(window.tabs).to_have_text(["edit.spv.spvasm"])
    expect(window.tabs.locator(".italic")).to_have_count(0)
    window.go_to_id("%22")
    expect(window.position).to_contain_text("Ln 20,")

    window.replace_text("OpIAdd", "OpIMu")
    window.press_keys("Control+s")
    expect(window.notifications).to_contain_text("edit.spv was not saved: line 20")
    assert path.read_bytes() == original

    window.replace_text("OpIMu", "OpIMul")
    window.press_keys("Control+s")
    wait_until(lambda: path.read_bytes() == swap_bytes(build_binary(SPARSE_MODULE.replace("OpIAdd", "OpIMul"))))
    expect(window.tabs).not_to_have_class(re.compile("dirty"))

    window.replace_text("OpIMul", "OpISub")
    expect(window.tabs).to_have_class(re.compile("dirty"))
    path.write_bytes(original)
    window.press_keys("Control+s")
    dialog = window.page.locator(".monaco-dialog-box")
    expect(dialog).to_contain_text("edit.spv on disk is not the binary")
    assert path.read_bytes() == original
    window.click_element(dialog.get_by_role("button", name="Overwrite"))
    wait_until(lambda: path.read_bytes() == swap_bytes(build_binary(SPARSE_MODULE.replace("OpIAdd", "OpISub"))))
    expect(window.tabs).not_to_have_class(re.compile("dirty"))

    window.replace_text("OpReturn", "%copy = OpCopyObject %uint %22\nOpReturn")
    window.press_keys("Control+s")
    expect(window.source).to_contain_text("; id 60")
    expect(window.tabs).not_to_have_class(re.compile("dirty"))

    window.run_command("File: Save As...")
    file_name = window.page.locator(".quick-input-box input")
    expect(file_name).to_have_value(re.compile("edit.spv"))
    file_name.fill(str(window.workspace / "copy.spvasm"))
    window.press_keys("Enter")
    expect(window.tabs).to_have_text(["copy.spvasm"])
    assert spvcore.assemble((window.workspace / "copy.spvasm").read_text()) == path.read_bytes()


def test_malformed_binary_shows_error_and_clears_diagnostics_on_close(window):
    problems = window.page.locator("[id='status.problems']")
    window.open_file("short.spv", b"\x03\x02\x23\x07")
    expect(window.source).to_contain_text("be disassembled")
    expect(problems).to_have_attribute("aria-label", re.compile("Errors"))
    window.close_all_tabs()
    expect(problems).to_have_attribute("aria-label", re.compile("No Problems"))


def test_workspace_server_command_requires_trust(sum_window):
    # Run by the workspace's setting, and also by `python -m spvls` if the workspace is the working directory.
    workspace_script = sum_window.workspace / "spvls.py"
    workspace_script.write_text("open(__file__ + '.ran', 'w'); raise SystemExit(1)")
    settings = {"spvls.serverCommand": [sys.executable, str(workspace_script)], "spvls.targetEnv": "vulkan1.2"}
    write_settings(sum_window.workspace / ".vscode", settings)
    expect(sum_window.status).to_contain_text("vulkan1.2")
    sum_window.run_command("SPIR-V: Restart Server")
    sum_window.replace_text("%before %count", "%before %cuont")
    expect(sum_window.status).to_contain_text("1 error")
    expect(sum_window.page.get_by_role("button", name="Restricted Mode")).to_be_visible()
    sum_window.show_hover("%more = OpULessThan")
    expect(sum_window.hover).to_contain_text("count < ")
    sum_window.select_text("%done %step")
    sum_window.press_keys("ArrowLeft", "ArrowRight", "F12")
    expect(sum_window.position).to_contain_text("Ln 39,")
    sum_window.run_command("SPIR-V: Show WGSL")
    expect(sum_window.wgsl).to_contain_text("fn main(")
    assert not (sum_window.workspace / "spvls.py.ran").exists()

    sum_window.trust_workspace()
    expect(sum_window.notifications).to_contain_text("pip install")
    expect(sum_window.notifications.locator(".codicon-error")).to_have_count(1)
    assert (sum_window.workspace / "spvls.py.ran").exists()

    workspace_script.unlink()
    write_settings(sum_window.workspace / ".vscode", {})
    expect(sum_window.status).to_contain_text("spv1.6: 1 error")
