"""Closed standard streams, special files, and processes that are killed."""

import json
import os
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import pytest

import spvcore
from tests.support.cli import COMMAND, TIMEOUT_SECONDS
from tests.support.fixtures import SQUARES
from tests.support.large import generate_large_module


@pytest.mark.parametrize("arguments", ["", "check -", "as - -o out", "dis -", "wgsl -", "fmt -"])
def test_a_closed_stdin_is_an_error(run_shell, arguments):
    result = run_shell(f"spvls {arguments} <&-")
    assert (result.returncode, result.stderr) == (2, "spvls: stdin is closed\n")


@pytest.mark.parametrize("arguments", ["", "check .", "as good.spvasm -o -", "dis good.spvasm", "wgsl -", "fmt -"])
def test_a_closed_stdout_is_an_error(run_shell, arguments):
    result = run_shell(f"spvls {arguments} >&-")
    assert (result.returncode, result.stderr) == (2, "spvls: stdout is closed\n")


@pytest.mark.parametrize("arguments", ["--version", "check good.spvasm", "dis good.spvasm"])
def test_a_full_stdout_is_an_error(run_shell, arguments):
    result = run_shell(f"spvls {arguments} > /dev/full")
    assert (result.returncode, "No space left" in result.stderr) == (2, True)


@pytest.mark.parametrize(("arguments", "status"), [("wgsl bad.spvasm", 1), ("dis good.spvasm -o /dev/stderr", 2)])
def test_a_closed_stderr_does_not_change_stdout_or_the_status(run_shell, arguments, status):
    result = run_shell(f"spvls {arguments} 2>&-")
    assert (result.returncode, result.stdout) == (status, "")


def test_the_server_responds_without_stderr(run_shell):
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"capabilities": {}}})
    result = run_shell(f"printf 'Content-Length: {len(request)}\\r\\n\\r\\n%s' '{request}' | spvls 2>&-")
    assert "documentFormattingProvider" in result.stdout


def test_unused_streams_may_be_closed(run_shell, tmp_path):
    assert run_shell("spvls as good.spvasm -o out <&- >&- 2>&-").returncode == 0
    assert (tmp_path / "out").read_bytes() == spvcore.assemble(SQUARES)


@pytest.mark.parametrize("command", ["check", "fmt"])
def test_a_directory_walk_skips_lock_files_and_special_files(run_shell, command):
    result = run_shell(f"""
        rm bad.spvasm
        ln -s user@host.1234:5678 .#good.spvasm; ln -s gone dangling.spvasm; ln -s loop.spvasm loop.spvasm
        mkfifo pipe.spvasm; echo 'Mac OS X' > ._good.spvasm
        spvls {command} .
    """)
    assert (result.returncode, result.stderr) == (0, "")


def list_child_ids(parent_id):
    child_ids = []
    for status_path in Path("/proc").glob("[0-9]*/status"):
        with suppress(OSError):
            if f"\nPPid:\t{parent_id}\n".encode() in status_path.read_bytes():
                child_ids.append(int(status_path.parent.name))
    return child_ids


@pytest.fixture
def blocked_check(tmp_path):
    """A `check` process and its workers' ids. It cannot finish, because one input is a FIFO with no writer."""
    (tmp_path / "large.spvasm").write_text(generate_large_module(100) + "; padding\n" * 40_000)
    os.mkfifo(tmp_path / "pipe")
    with subprocess.Popen(
        [*COMMAND, "check", "pipe", "large.spvasm"],
        cwd=tmp_path,
        env=os.environ | {"PYTHON_CPU_COUNT": "2"},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        deadline = time.monotonic() + TIMEOUT_SECONDS
        try:
            while len(worker_ids := list_child_ids(process.pid)) < 2:
                assert time.monotonic() < deadline
                time.sleep(0.02)
            yield process, worker_ids
        finally:
            process.kill()


def test_a_killed_worker_is_an_error(blocked_check):
    process, worker_ids = blocked_check
    os.kill(worker_ids[0], signal.SIGKILL)
    stdout, stderr = process.communicate(timeout=TIMEOUT_SECONDS)
    assert (process.returncode, stdout) == (2, "")
    assert stderr.startswith("spvls: a worker process was killed")
    assert "2 of 2 files were not checked" in stderr


def test_workers_exit_when_their_parent_is_killed(blocked_check):
    process, _ = blocked_check
    process.kill()
    # The pipes reach end of file only once every worker has exited.
    assert process.communicate(timeout=TIMEOUT_SECONDS) == ("", "")
