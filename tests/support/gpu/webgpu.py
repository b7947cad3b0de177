"""Compiles WGSL with Dawn and naga, and runs it with Dawn."""

import dataclasses
import functools
import sys
from pathlib import Path

from spvcore.wgsl import Translation
from tests.support.gpu.jobs import Dispatch, Draw, Job, SamplerResource
from tests.support.gpu.results import Framebuffer
from tests.support.gpu.worker import Worker
from tests.support.programs import require_installed, require_program

SPLIT_SAMPLER_OFFSET = 500
ARRAY_BINDING_STRIDE = 16


_naga_worker = Worker([sys.executable, "-m", "tests.support.gpu.workers.naga"])


@functools.cache
def _get_dawn_worker() -> Worker:
    package = require_installed("dawn/node_modules/webgpu/index.js")
    return Worker([require_program("node"), Path(__file__).parent / "workers/dawn_jobs.mjs", package])


def get_dawn_error(code: str) -> str | None:
    """Return Dawn's compilation error for `code`, or None."""
    return _get_dawn_worker().send_request("check", code=code)


def get_naga_error(code: str) -> str | None:
    """Return naga's compilation error for `code`, or None."""
    return _naga_worker.send_request("check", code=code)


def get_pipeline_error(*translations: Translation) -> str | None:
    """Return Dawn's error for the pipeline of `translations`, on a device with only what their interfaces require."""
    modules = [{"code": translation.code, "reflection": translation.interface} for translation in translations]
    return _get_dawn_worker().send_request("pipeline", modules=modules)


def run_dispatch(code: str, job: Dispatch) -> list[bytes]:
    """Return the final data of each resource in `job.initial_contents`."""
    return _get_dawn_worker().send_request("dispatch", code=code, job=_remap_bindings(job))


def run_draw(vertex: str, fragment: str, job: Draw) -> Framebuffer:
    attachments = _get_dawn_worker().send_request("draw", vertex=vertex, fragment=fragment, job=_remap_bindings(job))
    return Framebuffer.from_attachments(attachments, job.size)


def _remap_bindings[AnyJob: Job](job: AnyJob) -> AnyJob:
    """Return `job` with the translator's default bindings for split samplers and for array elements."""
    split_samplers = [
        SamplerResource(texture.binding + SPLIT_SAMPLER_OFFSET, texture.combined, texture.group, texture.element)
        for texture in job.textures
        if texture.combined
    ]
    resources = {"buffers": job.buffers, "textures": job.textures, "samplers": [*job.samplers, *split_samplers]}
    remapped = {
        kind: [
            dataclasses.replace(resource, binding=resource.binding + ARRAY_BINDING_STRIDE * resource.element)
            for resource in originals
        ]
        for kind, originals in resources.items()
    }
    return dataclasses.replace(job, **remapped)
