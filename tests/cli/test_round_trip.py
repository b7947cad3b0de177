import json
import struct

import pytest

from tests.binary.test_round_trip import SPARSE_MODULE, build_binary, swap_bytes


@pytest.mark.parametrize("script", ["spvls as in.spv -o out.spv", "spvls dis --round-trip in.spv | spvls as -"])
@pytest.mark.parametrize(("version", "bound"), [(0x10300, 60), (0x20001, 5)])
def test_binary_keeps_its_bytes(run_shell, tmp_path, script, version, bound):
    data = build_binary(bound=bound)
    data = swap_bytes(data[:4] + struct.pack("<I", version) + data[8:])
    (tmp_path / "in.spv").write_bytes(data)
    assert run_shell(script).returncode == 0
    assert (tmp_path / "out.spv").read_bytes() == data


@pytest.mark.parametrize(
    "command", ["check", "check --format concise", "check --format json", "check --format sarif", "val", "wgsl"]
)
def test_diagnostic_has_the_id_numbers_and_byte_offset(run_shell, tmp_path, command):
    data = build_binary(SPARSE_MODULE.replace("%50 %9 %9", "%50 %9 %7"))
    offset = data.index(struct.pack("<3I", 5 << 16 | 128, 50, 22))
    (tmp_path / "in.spv").write_bytes(swap_bytes(data))
    result = run_shell(f"spvls {command} in.spv 2>&1")
    assert result.returncode == 1
    assert "%total is id 7" in result.stdout
    assert f"byte offset {offset:#x})" in result.stdout
    if "json" in command:
        assert json.loads(result.stdout)[0]["byte_offset"] == offset
