"""Runs a driver in a persistent subprocess, so that it starts once, and a crash or timeout fails only one test."""

import atexit
import os
import socket
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tests.support.gpu import wire
from tests.support.programs import require_installed

PROJECT_ROOT = Path(__file__).parents[3]
TIMEOUT_SECONDS = 60


class DeviceError(Exception):
    """The device rejected a job, or its worker crashed or timed out."""


def get_software_device_environment() -> dict[str, str]:
    return {
        "LD_LIBRARY_PATH": str(require_installed("vulkan/lib")),
        "VK_DRIVER_FILES": str(require_installed("vulkan/share/vulkan/icd.d/lvp_icd*.json")),
    }


class Worker:
    def __init__(self, command: Sequence[str | Path]) -> None:
        self._command = command
        self._process: subprocess.Popen[bytes] | None = None
        atexit.register(self._stop_process)

    def send_request(self, action: str, **arguments: Any) -> Any:
        if self._process is None:
            self._start_process()
        try:
            self._socket.sendall(wire.encode_message({"action": action, **arguments}))
            with self._socket.makefile("rb") as responses:
                response = wire.decode_message(responses.readline())
        except (OSError, ValueError) as error:
            raise DeviceError(f"The worker crashed or timed out ({error!r}):\n{self._stop_process()}") from None
        if hasattr(response, "error"):
            raise DeviceError(response.error)
        return response.result

    def _start_process(self) -> None:
        software_device = get_software_device_environment()
        # Drivers print, so both directions use a socket on stdin, and stdout goes to the log.
        self._socket, worker_socket = socket.socketpair()
        self._socket.settimeout(TIMEOUT_SECONDS)
        self._log = tempfile.TemporaryFile("w+", errors="replace")  # noqa: SIM115 (closed by _stop_process)
        with worker_socket:
            self._process = subprocess.Popen(
                self._command,
                stdin=worker_socket,
                stdout=self._log,
                stderr=self._log,
                cwd=PROJECT_ROOT,
                env=os.environ | software_device,
            )

    def _stop_process(self) -> str:
        """Kill the process, and return its output."""
        if self._process is None:
            return ""
        self._process.kill()
        self._process.wait()
        self._process = None
        with self._socket, self._log:
            self._log.seek(0)
            return self._log.read()
