"""The generated documentation is current, the documented examples run, and the links resolve."""

import re
import runpy
import subprocess
import sys

import pytest

from spvcore.support.diagnostics import CODES
from tests.support.fixtures import ROOT, SQUARES, parse_markers, read_fixture

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

# A test must name each of these, and core/tools/diagnostic_examples.py constructs their examples.
CODES_WITHOUT_FIXTURE = {
    "bad-binary",
    "instruction-length",
    "internal-error",
    "not-assembly",
    "questionable-setting",
    "unassemblable",
    "unchecked-words",
    "unreadable",
    "unused-id",
    "wgsl-malformed",
    "wgsl-missing-output",
}


def find_code_blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", read_fixture(page), re.M | re.S)


@pytest.fixture(scope="module")
def diagnostics_page():
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.syspath_prepend(ROOT / "core/tools")
        return runpy.run_path(str(ROOT / "core/tools/generate_diagnostics.py"))["generate_page"]()


def test_diagnostics_page_is_current(diagnostics_page):
    assert read_fixture(ROOT / "docs/diagnostics.md") == diagnostics_page, "run core/tools/generate_diagnostics.py"


def test_diagnostics_index_links_to_each_code(diagnostics_page):
    headings = re.findall(r"^### (.*)", diagnostics_page, re.M)
    assert re.findall(r"\]\(#(.*?)\)", diagnostics_page) == headings
    assert sorted(headings) == sorted(CODES)


@pytest.mark.usefixtures("diagnostics_page")  # Imports every module that declares a code.
def test_each_code_is_marked_in_fixture_or_named_in_test():
    marked = {marker[-1] for path in ROOT.glob("tests/**/*.spvasm") for marker, _ in parse_markers(read_fixture(path))}
    tests = "".join(read_fixture(path) for path in ROOT.glob("tests/**/test_*.py") if path.name != "test_docs.py")
    assert CODES.keys() - marked - {code for code in CODES_WITHOUT_FIXTURE if f'"{code}"' in tests} == set()


def test_python_examples_run(monkeypatch):
    monkeypatch.chdir(ROOT)
    namespace = {}
    exec("".join(find_code_blocks(ROOT / "docs/cli.md", "python")), namespace)
    assert namespace["analysis"].is_up_to_date


def test_readme_matches_check_output(tmp_path):
    (tmp_path / "squares.spvasm").write_text(SQUARES.replace("%index %index", "%index %index_in"))
    command, _, expected = find_code_blocks(ROOT / "README.md", "console")[0].partition("\n")
    process = subprocess.run([sys.executable, "-m", *command.split()[1:]], cwd=tmp_path, capture_output=True, text=True)
    assert process.stdout == expected


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_resolve(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", read_fixture(page))
    assert [target for target in targets if not (page.parent / target).exists()] == []
