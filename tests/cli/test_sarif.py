import json

import pytest

from tests.support.fixtures import SQUARES


@pytest.fixture
def get_sarif_run(run_shell):
    def get_run(arguments):
        [run] = json.loads(run_shell(f"PYTHON_CPU_COUNT=2 spvls check --format sarif {arguments}").stdout)["runs"]
        return run

    return get_run


@pytest.mark.parametrize(("token", "expected"), [("{0}", "'{{0}}'"), ('"[a](1)"', r'"\[a\](1)"'), ("a[1]", "'a[1]'")])
def test_source_text_is_not_a_placeholder_or_a_link(get_sarif_run, tmp_path, token, expected):
    (tmp_path / "a.spvasm").write_text(SQUARES.replace("OpCapability Shader", f"OpCapability {token}"))
    assert expected in get_sarif_run("a.spvasm")["results"][0]["message"]["text"]


def test_rules_have_help_and_diagnostics_are_a_successful_execution(get_sarif_run):
    run = get_sarif_run("bad.spvasm")
    [rule] = run["tool"]["driver"]["rules"]
    assert rule["help"]["text"].startswith(rule["fullDescription"]["text"])
    assert rule["defaultConfiguration"] == {"level": "error"}
    assert run["invocations"][0]["executionSuccessful"] is True


def test_an_unreadable_file_is_a_notification(get_sarif_run):
    [invocation] = get_sarif_run("good.spvasm 'no such.spvasm'")["invocations"]
    [notification] = invocation["toolExecutionNotifications"]
    assert (invocation["executionSuccessful"], notification["level"]) == (False, "error")
    assert notification["locations"] == [{"physicalLocation": {"artifactLocation": {"uri": "no%20such.spvasm"}}}]


def test_a_binary_has_a_byte_region(get_sarif_run, run_shell, tmp_path):
    run_shell("spvls as bad.spvasm -o bad.spv")
    [result] = get_sarif_run("bad.spv")["results"]
    [location] = result["locations"]
    region = location["physicalLocation"]["region"]
    assert region.keys() == {"byteOffset", "byteLength"}
    word_count = int.from_bytes((tmp_path / "bad.spv").read_bytes()[region["byteOffset"] + 2 :][:2], "little")
    assert 4 * word_count == region["byteLength"]
    assert "of `spvls dis`" in result["message"]["text"]


def test_a_rule_that_only_a_worker_loaded_is_described(get_sarif_run, tmp_path):
    (tmp_path / "a.spvasm").write_text(SQUARES + "; padding\n" * 40_000)
    (tmp_path / "b.spvasm").write_text(
        SQUARES.replace("OpMemoryModel", 'OpExtension "SPV_VENDOR_unknown"\nOpMemoryModel')
    )
    rules = get_sarif_run("--target-env webgpu a.spvasm b.spvasm")["tool"]["driver"]["rules"]
    assert "wgsl-extension" in [rule["id"] for rule in rules]
