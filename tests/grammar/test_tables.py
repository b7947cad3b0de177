import runpy

from tests.support.fixtures import ROOT
from tests.support.programs import require_installed


def test_tables_match_generator_output_for_pinned_headers():
    prefix = require_installed("vulkan/include/spirv").parents[1]
    generator = runpy.run_path(str(ROOT / "core/tools/generate_grammar.py"))
    for name, text in generator["generate_files"](prefix).items():
        assert (generator["OUTPUT_DIRECTORY"] / name).read_text(encoding="utf-8") == text, name
