"""A headless Neovim that loads only the spvls plug-in, driven by keystrokes."""

import sys
from contextlib import suppress
from pathlib import Path

import pytest

from tests.editors.polling import wait_until
from tests.support.programs import require_program

PLUGIN_DIRECTORY = Path(__file__).parents[2] / "editors/nvim"


class Neovim:
    def __init__(self, directory):
        pynvim = pytest.importorskip("pynvim", reason="the editors extra is not installed")
        self.directory = directory
        options = [
            "--embed",
            "--headless",
            "--clean",
            "-n",
            "--cmd",
            f"lua vim.opt.rtp:prepend([[{PLUGIN_DIRECTORY}]])",
        ]
        self.nvim = pynvim.attach("child", argv=[str(require_program("nvim")), *options])
        self.nvim.api.set_current_dir(str(directory))
        self.execute_lua(
            "_G.notifications = {}; vim.notify = function(message) table.insert(notifications, message) end"
        )
        self.configure_server(cmd=[sys.executable, "-m", "spvls"])

    def close(self):
        with suppress(EOFError):
            self.run_command("quitall!")
        self.nvim.close()

    def execute_lua(self, code, *arguments):
        return self.nvim.exec_lua(code, *arguments)

    def configure_server(self, **config):
        self.execute_lua("vim.lsp.config('spvls', ...)", config)

    def send_keys(self, keys):
        self.nvim.input(keys)

    def run_command(self, command):
        self.nvim.command(command)

    def open_file(self, name, content):
        """Write and open the file `name`, and wait until the server has checked it."""
        (self.directory / name).write_bytes(content.encode() if isinstance(content, str) else content)
        self.run_command(f"edit {self.nvim.funcs.fnameescape(name)}")
        wait_until(self.get_status)

    def move_cursor_to(self, text):
        assert self.nvim.funcs.search(rf"\V{text}", "cw"), f"{text} is not in the buffer"
        # Neovim fires CursorMoved only after a keystroke.
        self.send_keys("<Ignore>")

    def read_hover(self):
        self.send_keys("K")
        text = wait_until(lambda: self.get_window_text("markdown"))
        self.run_command("fclose!")
        return text

    def apply_code_action(self, title):
        script = """
            local title = ...
            vim.ui.select = function(items, _, choose)
              choose(vim.iter(items):find(function(item) return item.action.title == title end))
            end
        """
        self.execute_lua(script, title)
        self.send_keys("gra")

    def get_status(self):
        return self.nvim.current.buffer.vars.get("spvls_status")

    def get_errors(self):
        """Return the code and the source line of each error."""
        diagnostics = self.execute_lua("return vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR })")
        return [(error["code"], self.nvim.current.buffer[error["lnum"]].strip()) for error in diagnostics]

    def get_notifications(self):
        return "\n".join(self.execute_lua("return notifications"))

    def find_window(self, filetype):
        return next((window for window in self.nvim.windows if window.buffer.options["filetype"] == filetype), None)

    def get_window_text(self, filetype):
        window = self.find_window(filetype)
        return "\n".join(window.buffer[:]) if window else ""

    def get_cursor_line(self, filetype):
        window = self.find_window(filetype)
        return window.buffer[window.cursor[0] - 1]

    def get_highlighted_text(self, filetype):
        buffer = self.find_window(filetype).buffer
        marks = buffer.api.get_extmarks(self.nvim.api.create_namespace("spvls.source_map"), 0, -1, {})
        return "\n".join(buffer[line] for _, line, _ in marks)
