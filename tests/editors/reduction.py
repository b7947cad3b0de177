"""An optimized binary to reduce in an editor, starting from an id number as a driver's log would give it."""

import re
from pathlib import Path

from tests.support.programs import compile_glsl, run_spirv_dis, run_spirv_opt, run_spirv_val

SOURCE = Path(__file__).with_name("shaders") / "lighting.frag"


class ReductionCase:
    def __init__(self):
        self.unoptimized = compile_glsl(SOURCE.read_text(), "frag")
        self.optimized = run_spirv_opt(self.unoptimized, "-O")
        self.logged_id = self._find_division(self.optimized)

    def check_reduced(self, binary):
        """Assert that `binary` is valid, and has only what feeds the store to `depth`, with its id numbers."""
        assert run_spirv_val(binary) is None
        body = run_spirv_dis(binary).partition("OpLabel")[2]
        arithmetic = [op for op in re.findall(r"Op(\w+)", body) if op not in ("AccessChain", "Load")]
        assert arithmetic == ["FSub", "FSub", "FDiv", "Store", "Return", "FunctionEnd"]
        assert self._find_division(binary) == self.logged_id

    @staticmethod
    def _find_division(binary):
        (result,) = re.findall(r"(%\d+) = OpFDiv", run_spirv_dis(binary, "--raw-id"))
        return result
