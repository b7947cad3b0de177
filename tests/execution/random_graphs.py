"""Generates SPIR-V with control-flow graphs that are valid, but that no GLSL compiler emits.

Selections exit early or reconverge before their merge block, cases fall through from any block, and loops are single
blocks or have selections in their continue constructs. Every block updates two state variables, so the result is a hash
of the executed path.

Mesa miscompiles some of these graphs, so the expected results come from a small interpreter.
"""

import itertools
import operator
import random
from dataclasses import dataclass, replace

PREAMBLE = """\
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %id
OpExecutionMode %main LocalSize 32 1 1
OpDecorate %id BuiltIn LocalInvocationIndex
OpDecorate %words ArrayStride 4
OpDecorate %Data Block
OpMemberDecorate %Data 0 Offset 0
OpDecorate %data DescriptorSet 0
OpDecorate %data Binding 0
%void = OpTypeVoid
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%fn_void = OpTypeFunction %void
%fn_uint = OpTypeFunction %uint %uint
%words = OpTypeRuntimeArray %uint
%Data = OpTypeStruct %words
%ptr_data = OpTypePointer StorageBuffer %Data
%ptr_word = OpTypePointer StorageBuffer %uint
%ptr_input = OpTypePointer Input %uint
%ptr_local = OpTypePointer Function %uint
%data = OpVariable %ptr_data StorageBuffer
%id = OpVariable %ptr_input Input
{constants}
%main = OpFunction %void None %fn_void
%start = OpLabel
%index = OpLoad %uint %id
%slot = OpAccessChain %ptr_word %data %n0 %index
%before = OpLoad %uint %slot
%after = OpFunctionCall %uint %walk %before
OpStore %slot %after
OpReturn
OpFunctionEnd
%walk = OpFunction %uint None %fn_uint
%seed = OpFunctionParameter %uint
%entry = OpLabel
%a = OpVariable %ptr_local Function
%b = OpVariable %ptr_local Function %n1
%iterations = OpVariable %ptr_local Function %n0
OpStore %a %seed
"""
CONSTANT_COUNT = 40
MAX_NESTING_DEPTH = 4


@dataclass(frozen=True)
class BranchScope:
    depth: int = 0
    loop_exits: tuple[str, ...] = ()
    """The merge block and continue target of the nearest loop."""
    switch_merge: tuple[str, ...] = ()
    selection_merge: tuple[str, ...] = ()
    can_return: bool = True

    @property
    def exit_targets(self):
        return self.loop_exits + self.switch_merge + self.selection_merge


class CfgGenerator:
    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.lines = []
        self.ids = (f"%{number}" for number in itertools.count(1))

    def emit_value(self, text):
        result = next(self.ids)
        self.lines.append(f"{result} = {text}")
        return result

    def emit_label(self, label):
        self.lines.append(f"{label} = OpLabel")

    def emit_load(self, variable):
        return self.emit_value(f"OpLoad %uint %{variable}")

    def choose_constant(self):
        return f"%n{self.rng.randrange(3, CONSTANT_COUNT, 2)}"

    def emit_state_update(self):
        a, b = self.emit_load("a"), self.emit_load("b")
        if self.rng.random() < 0.3:
            self.lines += [f"OpStore %a {b}", f"OpStore %b {a}"]
        else:
            scaled = self.emit_value(f"OpIMul %uint {a} {self.choose_constant()}")
            shifted = self.emit_value(f"OpShiftRightLogical %uint {b} %n3")
            target = self.rng.choice("aab")
            self.lines.append(f"OpStore %{target} {self.emit_value(f'OpIAdd %uint {scaled} {shifted}')}")

    def emit_selector(self, count):
        """Return the id of a value in `range(count)` that depends on the state variables."""
        mixed = self.emit_value(f"OpBitwiseXor %uint {self.emit_load('a')} {self.emit_load('b')}")
        shifted = self.emit_value(f"OpShiftRightLogical %uint {mixed} %n{self.rng.randrange(12)}")
        return self.emit_value(f"OpUMod %uint {shifted} %n{count}")

    def emit_conditional_branch(self, first, second, merge=None, condition=None):
        """Emit `merge`, if given, and a branch that targets `first` less often than `second`."""
        condition = condition or self.emit_value(f"OpIEqual %bool {self.emit_selector(3)} %n0")
        if self.rng.random() < 0.5:
            condition = self.emit_value(f"OpLogicalNot %bool {condition}")
            first, second = second, first
        if merge:
            self.lines.append(merge)
        self.lines.append(f"OpBranchConditional {condition} {first} {second}")

    def emit_return(self):
        a, b = self.emit_load("a"), self.emit_load("b")
        self.lines.append(f"OpReturnValue {self.emit_value(f'OpISub %uint {a} {b}')}")

    def emit_statements(self, scope):
        self.emit_state_update()
        emitters = [self.emit_early_exit]
        if scope.depth < MAX_NESTING_DEPTH:
            emitters = [self.emit_selection, self.emit_selection, self.emit_switch, self.emit_loop, *emitters]
        for _ in range(self.rng.randint(0 if scope.depth else 3, 3 if scope.depth < 2 else 1)):
            self.rng.choice(emitters)(replace(scope, depth=scope.depth + 1))
            self.emit_state_update()

    def emit_arm(self, label, scope, successor, can_exit=True):
        self.emit_label(label)
        self.emit_statements(scope)
        sample = self.rng.random() if can_exit else 1
        if sample < 0.05 and scope.can_return:
            self.emit_return()
        elif sample < 0.25:
            self.lines.append(f"OpBranch {self.rng.choice(scope.exit_targets or [successor])}")
        else:
            self.lines.append(f"OpBranch {successor}")

    def emit_early_exit(self, scope):
        if scope.exit_targets:
            rest = next(self.ids)
            self.emit_conditional_branch(self.rng.choice(scope.exit_targets), rest)
            self.emit_label(rest)

    def emit_selection(self, scope):
        then_label, else_label, rejoin, merge = itertools.islice(self.ids, 4)
        inner = replace(scope, selection_merge=(merge,))
        shape = self.rng.choice(["if", "else", "else", "rejoin", "into else"])
        self.emit_conditional_branch(
            then_label, merge if shape == "if" else else_label, f"OpSelectionMerge {merge} None"
        )
        self.emit_arm(
            then_label, inner, {"rejoin": rejoin, "into else": else_label}.get(shape, merge), shape != "rejoin"
        )
        if shape != "if":
            self.emit_arm(else_label, inner, rejoin if shape == "rejoin" else merge)
        if shape == "rejoin":
            self.emit_arm(rejoin, inner, merge)
        self.emit_label(merge)

    def emit_switch(self, scope):
        merge, *cases = itertools.islice(self.ids, self.rng.randint(2, 5))
        inner = replace(scope, switch_merge=(merge,), selection_merge=())
        default = self.rng.choice([merge, *cases])
        selectors = iter(self.rng.sample(range(8), 8))
        targets = [f"{next(selectors)} {case}" for case in cases for _ in range(self.rng.randint(1, 2))]
        selector = self.emit_selector(8)
        self.lines += [f"OpSelectionMerge {merge} None", f"OpSwitch {selector} {default} {' '.join(targets)}"]
        for case, next_case in zip(cases, [*cases[1:], merge], strict=True):
            self.emit_arm(case, inner, self.rng.choice([next_case, merge]))
        self.emit_label(merge)

    def emit_exit_condition(self):
        """Count an iteration, and return a condition that guarantees the termination of every loop."""
        iteration_count = self.emit_value(f"OpIAdd %uint {self.emit_load('iterations')} %n1")
        self.lines.append(f"OpStore %iterations {iteration_count}")
        is_third = self.emit_value(f"OpIEqual %bool {self.emit_value(f'OpUMod %uint {iteration_count} %n3')} %n0")
        return self.emit_value(
            f"OpLogicalOr %bool {is_third} {self.emit_value(f'OpUGreaterThan %bool {iteration_count} %n39')}"
        )

    def emit_loop(self, scope):
        header, body, continue_target, merge = itertools.islice(self.ids, 4)
        shape = self.rng.choice(["while", "while", "do", "one block"])
        self.lines.append(f"OpBranch {header}")
        self.emit_label(header)
        self.emit_state_update()
        loop_merge = f"OpLoopMerge {merge} {header if shape == 'one block' else continue_target} None"
        if shape == "do":
            self.lines += [loop_merge, f"OpBranch {body}"]
        else:
            self.emit_conditional_branch(
                merge, header if shape == "one block" else body, loop_merge, self.emit_exit_condition()
            )
        if shape != "one block":
            self.emit_arm(
                body, BranchScope(scope.depth, (merge, continue_target), can_return=scope.can_return), continue_target
            )
            self.emit_label(continue_target)
            self.emit_statements(BranchScope(max(scope.depth, MAX_NESTING_DEPTH - 1), can_return=False))
            if shape == "do":
                self.emit_conditional_branch(merge, header, condition=self.emit_exit_condition())
            else:
                self.lines.append(f"OpBranch {header}")
        self.emit_label(merge)


def generate_random_graph(seed):
    generator = CfgGenerator(seed)
    generator.emit_statements(BranchScope())
    generator.emit_return()
    constants = "\n".join(f"%n{number} = OpConstant %uint {number}" for number in range(CONSTANT_COUNT))
    return PREAMBLE.format(constants=constants) + "\n".join([*generator.lines, "OpFunctionEnd\n"])


OPERATIONS = {
    "OpIAdd": operator.add,
    "OpISub": operator.sub,
    "OpIMul": operator.mul,
    "OpUMod": operator.mod,
    "OpBitwiseXor": operator.xor,
    "OpShiftRightLogical": operator.rshift,
    "OpIEqual": operator.eq,
    "OpUGreaterThan": operator.gt,
    "OpLogicalOr": operator.or_,
    "OpLogicalNot": operator.not_,
    "OpLoad": int,
}


def interpret_graph(text, seed):
    """Return the result of the function %walk in `text` for the argument `seed`."""
    code = [line.split() for line in text[text.index("OpStore %a %seed") :].splitlines()]
    labels = {tokens[0]: index for index, tokens in enumerate(code) if tokens[-1] == "OpLabel"}
    values = {f"%n{number}": number for number in range(CONSTANT_COUNT)} | {"%seed": seed, "%b": 1, "%iterations": 0}
    index = 0
    while True:
        index += 1
        match code[index - 1]:
            case [result, "=", op, _, *operands]:
                values[result] = OPERATIONS[op](*(values[operand] for operand in operands)) % 2**32
            case ["OpStore", variable, value]:
                values[variable] = values[value]
            case ["OpBranch", target]:
                index = labels[target]
            case ["OpBranchConditional", condition, then_label, else_label]:
                index = labels[then_label if values[condition] else else_label]
            case ["OpSwitch", selector, default, *pairs]:
                index = labels[dict(zip(pairs[::2], pairs[1::2], strict=True)).get(str(values[selector]), default)]
            case ["OpReturnValue", value]:
                return values[value]
