"""Validation of structured control flow agrees with spirv-val, and one deleted instruction gives one error."""

import random
from itertools import count

import pytest

import spvcore
from tests.support.fixtures import ROOT, read_fixture
from tests.support.programs import run_spirv_val

MODULE = """; Version: 1.3
OpCapability Shader
OpCapability Linkage
OpMemoryModel Logical GLSL450
%void = OpTypeVoid
%fn = OpTypeFunction %void
%bool = OpTypeBool
%u32 = OpTypeInt 32 0
%true = OpConstantTrue %bool
%one = OpConstant %u32 1
%main = OpFunction %void None %fn
%entry = OpLabel
{}
OpReturn
OpFunctionEnd
"""


class ControlFlowGenerator:
    """Generates random structured statements. Each continues an unterminated block, and ends in one."""

    def __init__(self, rng):
        self.rng = rng
        self.labels = (f"%b{number}" for number in count())

    def generate_statement(self, depth, exits=()):
        constructs = [self.generate_selection, self.generate_loop, self.generate_switch]
        return self.rng.choice(constructs if depth else [self.generate_exit])(depth - 1, exits)

    def generate_branch(self, label, successor, depth, exits):
        return [
            f"{label} = OpLabel",
            *self.generate_statement(self.rng.randint(0, depth), exits),
            f"OpBranch {successor}",
        ]

    def generate_exit(self, _, exits):
        if not exits or self.rng.random() < 0.5:
            return []
        next_label = next(self.labels)
        return [f"OpBranchConditional %true {next_label} {self.rng.choice(exits)}", f"{next_label} = OpLabel"]

    def generate_selection(self, depth, exits):
        then, otherwise, merge = (next(self.labels) for _ in range(3))
        header = [f"OpSelectionMerge {merge} None", f"OpBranchConditional %true {then} {otherwise}"]
        branches = self.generate_branch(then, merge, depth, exits) + self.generate_branch(
            otherwise, merge, depth, exits
        )
        return [*header, *branches, f"{merge} = OpLabel"]

    def generate_loop(self, depth, _):
        start, body, latch, merge = (next(self.labels) for _ in range(4))
        header = [f"OpBranch {start}", f"{start} = OpLabel", f"OpLoopMerge {merge} {latch} None", f"OpBranch {body}"]
        end = [f"{latch} = OpLabel", f"OpBranchConditional %true {start} {merge}", f"{merge} = OpLabel"]
        return header + self.generate_branch(body, latch, depth, (merge, latch)) + end

    def generate_switch(self, depth, exits):
        default, first, second, merge = (next(self.labels) for _ in range(4))
        lines = [f"OpSelectionMerge {merge} None", f"OpSwitch %one {default} 1 {first} 2 {second}"]
        for case, following in ((default, first), (first, second), (second, merge)):
            lines += self.generate_branch(case, self.rng.choice([merge, following]), depth, (merge, *exits[1:]))
        return [*lines, f"{merge} = OpLabel"]


def replace_random_label(lines, rng):
    labels = [line.split()[0] for line in lines if line.endswith("OpLabel")]
    line_index = rng.choice([index for index, line in enumerate(lines) if not line.endswith("OpLabel")])
    tokens = lines[line_index].split()
    tokens[rng.choice([index for index, token in enumerate(tokens) if token in labels])] = rng.choice(labels)
    return [*lines[:line_index], " ".join(tokens), *lines[line_index + 1 :]]


def get_errors(text):
    return [str(diagnostic) for diagnostic in spvcore.validate(text) if diagnostic.severity == "error"]


@pytest.mark.parametrize("seed", range(100))
def test_random_control_flow_verdict_matches_spirv_val(seed):
    rng = random.Random(seed)
    lines = ControlFlowGenerator(rng).generate_statement(3)
    assert get_errors(MODULE.format("\n".join(lines))) == []

    text = MODULE.format("\n".join(replace_random_label(lines, rng)))
    errors = get_errors(text)
    reference_error = run_spirv_val(spvcore.assemble(text))
    assert bool(errors) == bool(reference_error), (text, errors, reference_error)


def test_deleted_structural_instruction_reports_one_error():
    lines = read_fixture(ROOT / "tests/validation/fixtures/control_flow/structured.spvasm").splitlines()
    structural_ops = ("OpFunction", "OpLabel", "OpBranch", "OpSwitch", "OpReturn", "OpUnreachable")
    indexes = [index for index, line in enumerate(lines) if any(op in line for op in structural_ops)]
    assert indexes
    for index in indexes:
        assert len(get_errors("\n".join(lines[:index] + lines[index + 1 :]))) == 1, lines[index]


@pytest.mark.parametrize(("depth", "codes"), [(1023, []), (1024, ["over-limit"])])
def test_selection_nesting_depth_is_limited(depth, codes):
    opening = "OpSelectionMerge %m{0} None\nOpBranchConditional %true %a{0} %m{0}\n%a{0} = OpLabel"
    closing = "OpBranch %m{0}\n%m{0} = OpLabel"
    text = MODULE.format("\n".join([*map(opening.format, range(depth)), *map(closing.format, reversed(range(depth)))]))
    assert [diagnostic.code for diagnostic in spvcore.validate(text)] == codes
