"""No command loses data that was in a file, or changes a file's owner or links."""

import os

import pytest

import spvcore
from tests.support.fixtures import SQUARES

BINARY = spvcore.assemble(SQUARES)


@pytest.mark.parametrize(
    "output", ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1", "/dev/fd/5 5>&1", "/dev/stderr 2>&1", "link"]
)
def test_a_descriptor_is_written_at_its_offset(run_shell, tmp_path, output):
    (tmp_path / "link").symlink_to("/dev/stdout")
    run_shell(f"{{ echo before; spvls as good.spvasm -o {output}; echo after; }} > log")
    assert (tmp_path / "log").read_bytes() == b"before\n" + BINARY + b"after\n"


def test_a_log_is_appended_to(run_shell, tmp_path):
    assert run_shell("echo old > log; spvls as good.spvasm -o /dev/stdout >> log").returncode == 0
    assert (tmp_path / "log").read_bytes() == b"old\n" + BINARY


@pytest.mark.parametrize(
    "arguments",
    [
        "as - -o good.spvasm < good.spvasm",
        "as /dev/stdin -o good.spvasm < good.spvasm",
        "as good.spvasm -o /dev/stdout >> good.spvasm",
        "dis good.spvasm >> good.spvasm",
        "wgsl - --interface good.spvasm < good.spvasm",
        "wgsl good.spvasm --interface out > out",
        "fmt - < good.spvasm >> good.spvasm",
        "check . >> good.spvasm",
    ],
)
def test_an_output_that_is_an_input_or_another_output_is_rejected(run_shell, tmp_path, arguments):
    result = run_shell(f"spvls {arguments}")
    assert (result.returncode, "would overwrite" in result.stderr) == (2, True)
    assert (tmp_path / "good.spvasm").read_text() == SQUARES


def test_two_outputs_can_share_a_stream(run_shell, tmp_path):
    assert run_shell("spvls wgsl good.spvasm --interface /dev/stdout > both").returncode == 0
    assert (tmp_path / "both").read_text().startswith(spvcore.to_wgsl(SQUARES).code + "{")
    assert run_shell("spvls wgsl good.spvasm -o /dev/null --interface /dev/null").returncode == 0


@pytest.mark.parametrize("arguments", ["as good.spvasm -o locked", "fmt locked"])
def test_a_read_only_file_is_rejected(run_shell, tmp_path, arguments):
    result = run_shell(f"echo OpNop > locked; chmod 444 locked; spvls {arguments}")
    assert (result.returncode, result.stderr) == (2, "spvls: locked: The file is read-only\n")
    assert (tmp_path / "locked").read_text() == "OpNop\n"


@pytest.mark.parametrize("old_size", [1, 10_000])
def test_hard_links_are_kept(run_shell, tmp_path, old_size):
    (tmp_path / "out").write_bytes(b"x" * old_size)
    assert run_shell("ln out link; spvls as good.spvasm -o out").returncode == 0
    assert (tmp_path / "link").read_bytes() == BINARY
    assert (tmp_path / "link").samefile(tmp_path / "out")


def test_the_owner_and_group_are_kept(run_shell, tmp_path):
    output = tmp_path / "out"
    output.touch()
    # Only root can change the owner. Other users can select one of their groups.
    owner = (1234, 1234) if os.geteuid() == 0 else (os.geteuid(), max(os.getgroups(), default=os.getegid()))
    os.chown(output, *owner)
    assert run_shell("spvls as good.spvasm -o out").returncode == 0
    assert (output.read_bytes(), output.stat().st_uid, output.stat().st_gid) == (BINARY, *owner)


@pytest.mark.parametrize("link_command", ["true", "ln out link"])
def test_a_failed_write_keeps_the_old_content(run_shell, tmp_path, link_command):
    result = run_shell(f"echo old > out; {link_command}; ulimit -f 0; spvls as good.spvasm -o out")
    assert (result.returncode, "out: File too large" in result.stderr) == (2, True)
    assert (tmp_path / "out").read_text() == "old\n"


@pytest.mark.parametrize("output", ["out/", "out/.", "bad.spvasm/"])
def test_a_directory_name_is_not_an_output_file(run_shell, tmp_path, output):
    result = run_shell(f"spvls as good.spvasm -o {output}")
    assert (result.returncode, "not a directory" in result.stderr) == (2, True)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["bad.spvasm", "good.spvasm"]


@pytest.mark.parametrize("interface", ["missing/out.json", ".", "/dev/full", "/dev/fd/3", "''"])
def test_no_output_is_replaced_if_another_fails(run_shell, tmp_path, interface):
    assert run_shell(f"echo old > out; spvls wgsl good.spvasm -o out --interface {interface}").returncode == 2
    assert (tmp_path / "out").read_text() == "old\n"
    assert not list(tmp_path.glob(".spvls-*"))


@pytest.mark.parametrize(
    "content", [b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", b"if x:\n    y()\n", b'OpNop\n%s = OpString "a\n    b  c\n']
)
def test_fmt_leaves_rejected_text_unchanged_and_continues(run_shell, tmp_path, content):
    (tmp_path / "input").write_bytes(content)
    result = run_shell("echo OpNop > next; spvls fmt input next")
    assert (result.returncode, "--> input:" in result.stderr) == (1, True)
    assert (tmp_path / "next").read_text() == "               OpNop\n"
    assert run_shell("spvls fmt - < input > copy").returncode == 1
    assert (tmp_path / "input").read_bytes() == (tmp_path / "copy").read_bytes() == content


def test_fmt_continues_after_an_unreadable_file(run_shell, tmp_path):
    assert run_shell("echo OpNop > next; spvls fmt missing next").returncode == 2
    assert (tmp_path / "next").read_text() == "               OpNop\n"
