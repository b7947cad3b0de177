"""Runs SPIR-V on Vulkan."""

import sys

from tests.support.gpu.jobs import Dispatch, Draw
from tests.support.gpu.results import Framebuffer
from tests.support.gpu.worker import Worker

_worker = Worker([sys.executable, "-m", "tests.support.gpu.workers.vulkan_jobs"])


def run_dispatch(binary: bytes, job: Dispatch) -> list[bytes]:
    """Return the final data of each resource in `job.initial_contents`."""
    return _worker.send_request("dispatch", binary=binary, job=job)


def run_draw(vertex: bytes, fragment: bytes, job: Draw) -> Framebuffer:
    """Draw with a negative viewport height, so that Y points up in clip space, as in WebGPU."""
    return Framebuffer.from_attachments(
        _worker.send_request("draw", vertex=vertex, fragment=fragment, job=job), job.size
    )
