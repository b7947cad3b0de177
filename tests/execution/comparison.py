"""Runs a module on Vulkan and its translation on WebGPU, and asserts that the results are equal."""

import numpy as np

import spvcore
from tests.support.gpu import Dispatch, Draw, vulkan, webgpu
from tests.support.programs import run_spirv_dis, run_spirv_opt, run_spirv_val

# Each shader is tested as written, and after optimization introduces phis, inlining and constant folding.
TRANSFORMS = {
    "original": lambda binary: binary,
    "optimized": lambda binary: run_spirv_opt(binary, "-O", "--skip-validation"),
}
DEVICE_FEATURES = ("--scalar-block-layout", "--allow-offset-texture-operand", "--allow-vulkan-32-bit-bitwise")


def assert_compiles(code: str) -> None:
    naga_lacks_feature = "enable subgroups;" in code
    error = webgpu.get_dawn_error(code) or (None if naga_lacks_feature else webgpu.get_naga_error(code))
    assert error is None, error


def translate_binary(binary: bytes, *flags: str) -> str:
    """Return the WGSL for `binary`, asserting that the module is valid and that the WGSL compiles."""
    assert run_spirv_val(binary, "--target-env", "vulkan1.3", *DEVICE_FEATURES) is None
    options = spvcore.Options.from_flags([*DEVICE_FEATURES, *flags])
    code = spvcore.to_wgsl(run_spirv_dis(binary), options).code
    print(code)  # pytest shows it if the test fails.
    assert_compiles(code)
    return code


def assert_same_buffers(binary: bytes, job: Dispatch, *flags: str, compare_as_floats: bool = False) -> None:
    """Assert that every word is equal or, with `compare_as_floats`, within a tolerance."""
    expected = vulkan.run_dispatch(binary, job)
    assert expected != [data for _, data in job.initial_contents], "the shader must modify a buffer or an image"
    actual = webgpu.run_dispatch(translate_binary(binary, *flags), job)
    for (resource, _), actual_data, expected_data in zip(job.initial_contents, actual, expected, strict=True):
        location = f"in set {resource.group}, binding {resource.binding}, element {resource.element}"
        if compare_as_floats:
            values = np.frombuffer(actual_data, np.float32), np.frombuffer(expected_data, np.float32)
            np.testing.assert_allclose(*values, rtol=1e-4, atol=1e-5, err_msg=location)
        else:
            words = np.frombuffer(actual_data, np.int32), np.frombuffer(expected_data, np.int32)
            np.testing.assert_array_equal(*words, err_msg=location)


def assert_same_framebuffer(vertex: bytes, fragment: bytes, job: Draw) -> None:
    expected = vulkan.run_draw(vertex, fragment, job)
    covered_pixels = expected.colors[0][expected.depth < 1]
    assert len(covered_pixels) > job.size**2 / 10, "the draw must cover a tenth of the framebuffer"
    assert len(np.unique(covered_pixels, axis=0)) > 1, "the draw must produce more than one color"
    actual = webgpu.run_draw(translate_binary(vertex), translate_binary(fragment), job)
    np.testing.assert_allclose(actual.depth, expected.depth, atol=1e-5, err_msg="in the depth buffer")
    # A texture coordinate that rounds the other way moves an 8-bit filter weight by one step.
    np.testing.assert_allclose(actual.colors, expected.colors, rtol=1e-4, atol=2 / 255, equal_nan=False)
