"""Encoding and whitespace variants of a file, and stress tests that run under memory and CPU time limits."""

import subprocess
import sys

import pytest

import spvcore
from spvcore.support import limits
from tests.support.fixtures import SQUARES

BODY_ANCHOR = "       %slot = OpAccessChain"
DECLARATIONS_ANCHOR = "   %index_in = OpVariable"


def insert_lines(anchor, lines):
    return SQUARES.replace(anchor, "".join(f"{line}\n" for line in lines) + anchor, 1)


def make_nested_selections(depth):
    opening = (
        f"OpSelectionMerge %m{n} None\nOpBranchConditional %odd %t{n} %m{n}\n%t{n} = OpLabel" for n in range(depth)
    )
    closing = (f"OpBranch %m{n}\n%m{n} = OpLabel" for n in reversed(range(depth)))
    text = insert_lines(BODY_ANCHOR, ["%odd = OpINotEqual %bool %index %uint_0", *opening, *closing])
    return text.replace(DECLARATIONS_ANCHOR, f"%bool = OpTypeBool\n{DECLARATIONS_ANCHOR}", 1)


def make_addition_chain():
    text = insert_lines(
        BODY_ANCHOR, (f"%s{n + 1} = OpIAdd %uint {f'%s{n}' if n else '%index'} %index" for n in range(50_000))
    )
    return text.replace("OpStore %slot %square", "OpStore %slot %s50000")


def make_nested_arrays():
    arrays = (f"%a{n + 1} = OpTypeArray {f'%a{n}' if n else '%uint'} %uint_1" for n in range(20_000))
    variable = ["%ptr_deep = OpTypePointer Private %a20000", "%deep = OpVariable %ptr_deep Private"]
    return insert_lines(DECLARATIONS_ANCHOR, ["%uint_1 = OpConstant %uint 1", *arrays, *variable])


def make_huge_array():
    lines = ["%many = OpConstant %uint 4000000000", "%huge = OpTypeArray %uint %many", "%none = OpConstantNull %huge"]
    return insert_lines(
        DECLARATIONS_ANCHOR,
        [*lines, "%ptr_huge = OpTypePointer Private %huge", "%all = OpVariable %ptr_huge Private %none"],
    )


def make_image_with_huge_flags():
    types = ["%image = OpTypeImage %uint 2D 0 4000000000 4000000000 2 R32ui", "%texels = OpUndef %image"]
    return insert_lines(DECLARATIONS_ANCHOR, types).replace(
        BODY_ANCHOR, f"OpImageWrite %texels %index %index\n{BODY_ANCHOR}", 1
    )


# The function that generates each module, and the code of its first error.
STRESS_CASES = {
    "50,000 sums": (make_addition_chain, None),
    "1,000 nested selections": (lambda: make_nested_selections(1_000), None),
    "2,000 nested selections": (lambda: make_nested_selections(2_000), "limit"),
    "20,000 nested arrays": (make_nested_arrays, None),
    "huge array": (make_huge_array, None),
    "50,000 undefined ids": (
        lambda: insert_lines(BODY_ANCHOR, (f"OpStore %p{n} %square" for n in range(50_000))),
        "undefined-id",
    ),
    "20,000 definitions of one id": (
        lambda: insert_lines(BODY_ANCHOR, ["%square = OpIAdd %uint %index %index"] * 20_000),
        "redefined-id",
    ),
    "20,000 open quotes": (lambda: insert_lines(BODY_ANCHOR, ['OpName %index "x'] * 20_000), "bad-string"),
    "20,000 errors on one line": (
        lambda: insert_lines(BODY_ANCHOR, ["OpStore %index %index " * 20_000]),
        "operand-type",
    ),
    "type that contains itself": (
        lambda: insert_lines(DECLARATIONS_ANCHOR, ["%self = OpTypeStruct %self"]),
        "forward-reference",
    ),
    "length that is a type": (
        lambda: insert_lines(
            DECLARATIONS_ANCHOR, ["%row = OpTypeArray %uint %uint", "%zeros = OpConstantComposite %row %uint_0"]
        ),
        "operand-kind",
    ),
    "image with huge flags": (make_image_with_huge_flags, "image-type"),
    "10 MB string": (lambda: SQUARES.replace("values", "v" * 10_000_000), "instruction-length"),
}


def run_with_resource_limits(*arguments):
    resource = pytest.importorskip("resource")

    def set_limits():
        resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))

    command = [sys.executable, "-m", "spvls", *arguments]
    return subprocess.run(
        command, capture_output=True, text=True, preexec_fn=set_limits if sys.platform == "linux" else None
    )


@pytest.mark.parametrize("name", STRESS_CASES)
def test_stress_module_is_checked_and_translated_within_limits(name, tmp_path):
    make_text, code = STRESS_CASES[name]
    path = tmp_path / "stress.spvasm"
    path.write_text(make_text())
    check_result, wgsl_result = (
        run_with_resource_limits("check", path),
        run_with_resource_limits("wgsl", "--partial", path),
    )
    assert (check_result.returncode, check_result.stderr) == (int(bool(code)), "")
    assert code is None or code in check_result.stdout.partition("\n")[0]
    assert wgsl_result.returncode == 0, wgsl_result.stderr[-500:]
    assert "internal-error" not in check_result.stdout + wgsl_result.stderr


def test_file_over_size_limit_is_rejected(tmp_path):
    path = tmp_path / "oversized.spvasm"
    with path.open("wb") as stream:
        stream.truncate(limits.MAX_FILE_SIZE + 1)
    result = run_with_resource_limits("check", path)
    assert (result.returncode, "128 MB" in result.stdout) == (1, True)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + SQUARES,
        SQUARES.replace("\n", "\r\n"),
        SQUARES.replace("\n", "\r"),
        SQUARES.replace(" Op", "\tOp"),
        SQUARES.rstrip(),
        SQUARES.replace("Written", "\udcc9crit \f\u2028"),
    ],
    ids=["BOM", "CRLF", "CR", "tabs", "no final newline", "Latin-1 comment"],
)
def test_encoding_and_whitespace_variants_give_identical_results(text):
    assert spvcore.validate(text) == []
    assert spvcore.assemble(text) == spvcore.assemble(SQUARES)
    assert spvcore.to_wgsl(text).code == spvcore.to_wgsl(SQUARES).code


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (SQUARES.encode("utf-16").decode("utf-8", "surrogateescape"), "UTF-16"),
        (f"\n{SQUARES}".encode("utf-16-be").decode(), "UTF-16"),
        (SQUARES.replace('"values"', "\u201cvalues\u201d"), "left double quotation mark"),
        (SQUARES.replace("%index %index", "%index\u00a0%index"), "no-break space"),
        ("", "empty"),
    ],
    ids=["UTF-16", "UTF-16 without BOM", "curly quotes", "no-break space", "empty"],
)
def test_invalid_encoding_or_character_gives_one_error_with_cause(text, cause):
    [error] = spvcore.validate(text)
    assert (error.code == "unreadable") == (cause == "UTF-16")
    assert cause in error.message
