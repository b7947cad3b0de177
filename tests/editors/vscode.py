"""VS Code, as code-server on loopback in headless Chromium, with the extension installed from its .vsix."""

import json
import os
import re
import secrets
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import pytest

from tests.editors.polling import TIMEOUT_SECONDS, wait_until
from tests.support.programs import get_output, require_program, skip_missing_tool

playwright = pytest.importorskip("playwright.sync_api", reason="the editors extra is not installed")
expect = playwright.expect
expect.set_options(timeout=TIMEOUT_SECONDS * 1000)

EXTENSION_DIRECTORY = Path(__file__).parents[2] / "editors/vscode"
ATTEMPT_TIMEOUT_MILLISECONDS = 5000

PID_FILE_NAME = "server.pid"
USER_SETTINGS = {
    "chat.disableAIFeatures": True,
    "editor.minimap.enabled": False,
    "extensions.autoCheckUpdates": False,
    "files.autoSave": "off",
    "git.enabled": False,
    "security.workspace.trust.banner": "never",
    "security.workspace.trust.startupPrompt": "never",
    "telemetry.telemetryLevel": "off",
    "workbench.colorTheme": "Dark Modern",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
}

CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


def write_settings(directory, settings):
    directory.mkdir(parents=True, exist_ok=True)
    (directory / "settings.json").write_text(json.dumps(settings))


def run_npm_script(name, *arguments):
    if not (EXTENSION_DIRECTORY / "node_modules").is_dir():
        skip_missing_tool("editors/vscode/node_modules")
    return get_output("npm", "run", "--prefix", EXTENSION_DIRECTORY, name, "--", *arguments).decode()


@contextmanager
def run_code_server(home):
    """Start code-server, with all of its files under `home`, and yield its URL and password."""
    program = require_program("code-server")
    password = secrets.token_hex()
    environment = os.environ | {
        "PATH": os.pathsep.join([str(program.parent), os.environ["PATH"]]),
        "XDG_CONFIG_HOME": str(home),
        "XDG_DATA_HOME": str(home),
        "EXTENSIONS_GALLERY": "{}",
        "PASSWORD": password,
    }
    command = [program, "--disable-telemetry", "--disable-update-check", "--disable-proxy"]
    command += ["--extensions-dir", home / "extensions"]
    vsix = home / "spvls.vsix"
    log = home / "log"
    write_settings(home / "code-server/User", USER_SETTINGS)
    script = 'echo $$ >"$0"; test ! -e "$0.disabled" && exec "$@"'
    server_command = ["sh", "-c", script, str(home / PID_FILE_NAME), sys.executable, "-m", "spvls"]
    write_settings(home / "code-server/Machine", {"spvls.serverCommand": server_command})
    run_npm_script("package", "--out", vsix)
    subprocess.run([*command, "--install-extension", vsix], env=environment, check=True, timeout=TIMEOUT_SECONDS)
    with log.open("w") as output:
        command += ["--bind-addr", "127.0.0.1:0"]
        process = subprocess.Popen(command, env=environment, stdout=output, stderr=output, start_new_session=True)
    try:
        yield wait_until(lambda: re.search(r"http://127\.0\.0\.1:\d+/", log.read_text()))[0], password
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextmanager
def launch_window(home, workspace):
    """Yield a window on the untrusted workspace `workspace`."""
    chromium = require_program("chromium")
    with run_code_server(home) as (address, password), playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)
        page = browser.new_page(viewport={"width": 1400, "height": 900})
        page.set_default_timeout(TIMEOUT_SECONDS * 1000)
        page.request.post(f"{address}login", form={"password": password}, max_redirects=0)
        page.goto(f"{address}?folder={workspace}")
        expect(page.locator(".explorer-folders-view")).to_be_visible()
        yield VsCodeWindow(page, workspace, home / PID_FILE_NAME)
        browser.close()


class VsCodeWindow:
    def __init__(self, page, workspace, pid_file):
        self.page = page
        self.pid_file = pid_file
        self.has_started_server = pid_file.exists
        self.workspace = workspace
        self.tabs = page.locator(".tabs-container .tab")
        self.source = page.locator(".editor-instance[data-mode-id=spvasm]")
        self.host = page.locator(".editor-instance:not([data-mode-id=wgsl])")
        self.wgsl = page.locator(".editor-instance[data-mode-id=wgsl]")
        self.diff = page.locator(".monaco-diff-editor")
        self.graph = page.frame_locator("iframe.webview").frame_locator("#active-frame")
        self.status = page.locator("[id='spvls.spvls.target']")
        self.position = page.locator("[id='status.editor.selection']")
        self.hover = page.locator(".monaco-hover:visible")
        self.notifications = page.locator(".notifications-toasts")

    def press_keys(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def type_text(self, text, delay_milliseconds=0):
        self.page.keyboard.type(text, delay=delay_milliseconds)

    def signal_server(self, signal_number):
        os.kill(int(self.pid_file.read_text()), signal_number)

    @contextmanager
    def kill_server(self):
        """Kill the server, and make every restart fail until the block ends."""
        marker = self.pid_file.with_suffix(".pid.disabled")
        marker.touch()
        try:
            self.signal_server(signal.SIGKILL)
            yield
        finally:
            marker.unlink()

    @contextmanager
    def suspend_server(self):
        """Delay every response until the block ends."""
        self.signal_server(signal.SIGSTOP)
        try:
            yield
        finally:
            self.signal_server(signal.SIGCONT)

    def click_element(self, target):
        """Click `target`, and move the pointer away so that no tooltip appears later."""
        target.click()
        self.page.mouse.move(0, 0)

    def select_quick_pick_item(self, open_list, query, label):
        """Call `open_list`, type `query`, and select the item `label`.

        An editor or webview takes the focus some time after it is shown, which closes the list, so this retries.
        """
        search = self.page.locator(".quick-input-box input")
        entry = self.page.locator(".quick-input-list .label-name").get_by_text(label, exact=True).first

        def try_select():
            if not search.is_visible():
                open_list()
            with suppress(playwright.TimeoutError):
                search.fill(query, timeout=ATTEMPT_TIMEOUT_MILLISECONDS)
                entry.click(timeout=ATTEMPT_TIMEOUT_MILLISECONDS)
                return True
            return False

        wait_until(try_select)
        self.page.mouse.move(0, 0)

    def run_command(self, title):
        self.select_quick_pick_item(lambda: self.press_keys("F1"), f">{title}", title)

    def select_target(self, name):
        self.select_quick_pick_item(self.status.click, name, name)

    def go_to_id(self, query):
        self.run_command("SPIR-V: Go to Id or Byte Offset")
        expect(self.page.locator(".quick-input-message")).to_contain_text("An id number")
        self.type_text(f"{query}\n")

    def compare_with(self, command_title, name):
        self.run_command(command_title)
        self.click_element(self.page.locator(".quick-input-list").get_by_text(name, exact=True))

    def wait_for_diff_cursor(self, text):
        """Wait until the left side's cursor is on the line with `text`. The scroll before that would close a hover."""
        wait_until(lambda: text in self._get_marked_text(self.diff.locator(".editor.original"), ".current-line"))

    def check_diff_hover(self, side, text, expected):
        """Assert that the hover of the result on the line with `text`, on the diff editor's `side`, has `expected`."""
        editor = self.diff.locator(f".editor.{side}")
        # Until the line is tokenized it is a single element, whose center is not the result.
        result = editor.locator(".view-line", has_text=text).get_by_text(re.compile(r"^%\w+$")).first
        hover = editor.locator(".monaco-hover:visible")

        def try_hover():
            """VS Code drops a pending hover when the view changes, and starts another only if the pointer moves."""
            self.page.mouse.move(0, 0)
            result.hover()
            with suppress(playwright.TimeoutError):
                hover.wait_for(timeout=ATTEMPT_TIMEOUT_MILLISECONDS)
            return hover.is_visible()

        wait_until(try_hover)
        expect(hover).to_contain_text(expected)
        self.page.mouse.move(0, 0)

    def open_file(self, name, content):
        """Write and open the file `name`, and wait until the server has checked it."""
        self.open_unchecked_file(name, content)
        expect(self.status).to_contain_text(re.compile("valid|error"))

    def open_unchecked_file(self, name, content):
        (self.workspace / name).write_bytes(content.encode() if isinstance(content, str) else content)
        self.select_quick_pick_item(lambda: self.press_keys("Control+p"), str(self.workspace / name), name)

    def save_as(self, name):
        self.press_keys("Control+Shift+s")
        path_input = self.page.locator(".quick-input-box input")
        # The dialog resets its value until it has listed the directory, and then selects the stem of the file name.
        wait_until(
            lambda: path_input.evaluate("box => 0 < box.selectionStart && box.selectionStart < box.selectionEnd")
        )
        path_input.fill(str(self.workspace / name))
        self.click_element(self.page.locator(".quick-input-widget").get_by_role("button", name="OK"))

    def rename_file(self, old_name, new_name):
        explorer = self.page.locator(".explorer-folders-view")
        self.click_element(explorer.get_by_text(old_name, exact=True))
        self.press_keys("F2")
        explorer.locator("input").fill(new_name)
        self.press_keys("Enter")

    def close_all_tabs(self):
        self.press_keys("Escape")
        while count := self.tabs.count():
            self.click_element(self.tabs.last.locator(".tab-actions a"))
            wait_until(partial(self._try_finish_closing, count))
        expect(self.status).to_be_hidden()

    def _try_finish_closing(self, count):
        """Dismiss any save dialog, and return whether fewer than `count` tabs remain."""
        discard = self.page.get_by_role("button", name="Don't Save")
        if discard.is_visible():
            self.click_element(discard)
        return self.tabs.count() < count

    def select_text(self, text):
        """Select the first occurrence of `text` in the focused editor."""
        self.press_keys("Control+Home", "Control+f")
        search = self.page.locator(".editor-group-container.active .find-widget")
        # The selection moves only if the search text changes.
        for query in ("", text):
            search.get_by_role("textbox", name="Find").fill(query)
        expect(search.locator(".matchesCount")).to_contain_text("1 of")
        # Escape would go to any hint or tooltip first.
        self.click_element(search.get_by_role("button", name="Close"))

    def replace_text(self, old, new):
        """Replace `old` in a single edit, so that the next diagnostics are for the complete change."""
        self.select_text(old)
        self.page.keyboard.insert_text(new)

    def show_hover(self, text):
        self.select_text(text)
        self.press_keys("ArrowLeft", "ArrowRight", "Control+k", "Control+i")

    def open_code_actions(self, text):
        """Open the code action menu at the start of `text`."""
        self.select_text(text)
        # VS Code drops the light bulb if the actions arrive while the find widget has the focus, so this asks again.
        self.press_keys("ArrowLeft")
        # Until the bulb is on this line, the automatic request is pending, and would cancel that of the menu.
        is_bulb_on_cursor_line = """editor => {
            const [bulb, cursor] = [".lightBulbWidget[monaco-visible-content-widget]", ".cursor"].map(
                selector => editor.querySelector(selector)?.getBoundingClientRect());
            return Boolean(bulb) && Math.abs(bulb.y - cursor.y) < cursor.height / 2;
        }"""
        wait_until(lambda: self.host.evaluate(is_bulb_on_cursor_line))
        self.press_keys("Control+.")

    def trust_workspace(self):
        self.run_command("Workspaces: Manage Workspace Trust")
        dialog = self.page.locator(".workspace-trust-editor")
        self.click_element(dialog.locator(".monaco-button", has_text=re.compile("^Trust")).first)
        expect(dialog).to_contain_text("You trust this folder")
        self.click_element(self.page.get_by_role("button", name="Close Modal Editor"))

    def get_highlighted_text(self, editor):
        """Return the text of the lines that have a whole-line decoration."""
        return self._get_marked_text(editor, "[class*=TextEditorDecorationType]")

    def _get_marked_text(self, editor, overlay_selector):
        decorations = editor.locator(f".view-overlays > div:has({overlay_selector})")
        tops = decorations.evaluate_all("rows => rows.map(row => row.style.top)")
        rows = editor.locator(".view-line").evaluate_all("rows => rows.map(row => [row.style.top, row.textContent])")
        return "\n".join(text for top, text in rows if top in tops).replace("\N{NO-BREAK SPACE}", " ")
