"""Generates GLSL compute programs that terminate and have no undefined behavior.

Each invocation reads its own element of one buffer, and stores there a hash of the path that it took and the values
that it computed. GLSL's operand evaluation order is irrelevant, because both devices start from the same SPIR-V.
"""

import random
import re
import textwrap
from dataclasses import dataclass, replace

from tests.execution.expression_templates import LITERALS, SELECTORS, TEMPLATES

PRELUDE = """\
#version 450
layout(local_size_x = 16) in;

struct Record { int count; uvec2 pair; int items[3]; };
struct Slot { ivec3 vector; uint trace; Record record; };
layout(binding = 0, std430) buffer Slots { Slot slots[]; };

uint id;
uint trace = 1u;
int tally;
ivec3 vector;
Record record;

uint noted(uint value) { trace = (trace ^ (trace >> 15)) * 2654435761u + value; return value; }
void note(uint value) { noted(value); }
void note(int value) { noted(uint(value)); }
void note(bool value) { noted(uint(value)); }
void note(uvec2 value) { noted(value.x * 3u + value.y); }
void note(ivec3 value) { note(value.x * 5 + value.y * 3 + value.z); }
void note(Record value) { note(value.pair); note(ivec3(value.items[0], value.items[1], value.items[2]) + value.count); }
void finish() { note(tally); note(vector); note(record); slots[id].trace += trace; }
"""
TYPES = ["int", "int", "uint", "uint", "bool", "ivec3", "uvec2", "Record"]
MAX_ITERATION_COUNT = 4
# Drivers inline every call, so this bounds the time to compile. It also keeps an invocation under the 65,535
# iterations after which the software device leaves all loops.
MAX_CALLS_PER_FUNCTION = 2
MAX_LOOP_DEPTH_OF_CALL = 1


@dataclass(frozen=True)
class GlslVariable:
    name: str
    type: str
    is_assignable: bool = True


@dataclass(frozen=True)
class GlslSignature:
    name: str
    return_type: str
    parameters: list[tuple[str, str]]  # Qualifier and type.


@dataclass(frozen=True)
class GlslScope:
    variables: tuple[GlslVariable, ...]
    return_type: str | None  # None in main.
    depth: int = 0
    loop_depth: int = 0
    is_in_switch: bool = False

    def add_variable(self, variable: GlslVariable) -> GlslScope:
        """Return a copy of this scope that also contains `variable`."""
        return replace(self, variables=(*self.variables, variable))


GLOBALS = (
    GlslVariable("id", "uint", is_assignable=False),
    GlslVariable("tally", "int"),
    GlslVariable("vector", "ivec3"),
    GlslVariable("record", "Record"),
    # Only one is in the buffer, as the software device is slow to compile each access to it.
    GlslVariable("slots[id].trace", "uint"),
)


def generate_random_program(seed: int) -> str:
    return GlslGenerator(seed).generate_program()


def format_block(*statements: str) -> str:
    return "{\n" + textwrap.indent("\n".join(statements), "    ") + "\n}"


class GlslGenerator:
    def __init__(self, seed: int) -> None:
        self.rng = random.Random(seed)
        self.functions: list[GlslSignature] = []
        self.remaining_call_count = 0
        self.name_count = 0

    def allocate_name(self, prefix: str) -> str:
        self.name_count += 1
        return f"{prefix}{self.name_count}"

    def flip_coin(self, probability: float) -> bool:
        """Return True with the given `probability`."""
        return self.rng.random() < probability

    def generate_program(self) -> str:
        functions = [self.generate_function() for _ in range(self.rng.randint(1, 3))]
        return "\n\n".join([PRELUDE, *functions, self.generate_main()]) + "\n"

    def generate_function(self) -> str:
        qualifiers = self.rng.choices(["in", "inout"], k=self.rng.randint(1, 3))
        parameters = [(qualifier, self.rng.choice(TYPES)) for qualifier in qualifiers]
        function = GlslSignature(self.allocate_name("f"), self.rng.choice(TYPES), parameters)
        variables = [GlslVariable(self.allocate_name("p"), type_name) for _, type_name in parameters]
        scope = GlslScope((*GLOBALS, *variables), function.return_type, depth=1)
        self.remaining_call_count = MAX_CALLS_PER_FUNCTION
        body = format_block(*self.generate_statements(scope, 3), self.generate_return(scope))
        self.functions.append(function)
        signature = ", ".join(
            f"{qualifier} {variable.type} {variable.name}"
            for qualifier, variable in zip(qualifiers, variables, strict=True)
        )
        return f"{function.return_type} {function.name}({signature}) {body}"

    def generate_main(self) -> str:
        scope = GlslScope((*GLOBALS, GlslVariable("flag", "bool")), None)
        self.remaining_call_count = MAX_CALLS_PER_FUNCTION
        return "void main() " + format_block(
            "id = gl_LocalInvocationIndex;",
            "vector = slots[id].vector;",
            "record = slots[id].record;",
            "tally = vector.x >> 28;",
            "bool flag = vector.y < 0;",
            f"note({self.generate_call(self.functions[-1], scope, 1)});",
            *self.generate_statements(scope, 6),
            "slots[id].record = record;",
            self.generate_return(scope),
        )

    def generate_statements(self, scope: GlslScope, count: int) -> list[str]:
        simple_generators = [
            self.generate_assignment,
            self.generate_assignment,
            self.generate_compound_assignment,
            self.generate_conditional_jump,
            self.generate_call_statement,
        ]
        nested_generators = [
            self.generate_selection,
            self.generate_selection,
            self.generate_switch,
            self.generate_loop,
            self.generate_loop,
        ]
        lines = []
        declared = []
        for _ in range(count):
            if self.flip_coin(0.3):
                variable = GlslVariable(self.allocate_name("v"), self.rng.choice(TYPES))
                lines.append(f"{variable.type} {variable.name} = {self.generate_expression(variable.type, scope)};")
                scope = scope.add_variable(variable)
                declared.append(variable)
            is_nested = self.flip_coin(0.7 - 0.18 * scope.depth)
            lines.append(self.rng.choice(nested_generators if is_nested else simple_generators)(scope))
        return [*lines, *(f"note({variable.name});" for variable in declared)]

    def generate_block(self, scope: GlslScope, *, can_jump: bool = False) -> str:
        inner = replace(scope, depth=scope.depth + 1)
        jumps = [self.generate_jump(inner)] if can_jump and self.flip_coin(0.2) else []
        trace_statement = f"note({self.rng.randrange(1000)});"
        return format_block(trace_statement, *self.generate_statements(inner, self.rng.randint(1, 2)), *jumps)

    def generate_assignment(self, scope: GlslScope) -> str:
        type_name = self.rng.choice([variable.type for variable in scope.variables])
        return self.expand_template(f"{{{type_name}_lvalue}} = {{{type_name}}};", scope, 3)

    def generate_compound_assignment(self, scope: GlslScope) -> str:
        type_name = self.rng.choice(["int", "uint", "ivec3", "uvec2"])
        return self.expand_template(f"{{{type_name}_lvalue}} {self.rng.choice('+-*^|')}= {{{type_name}}};", scope, 2)

    def generate_call_statement(self, scope: GlslScope) -> str:
        callees = self.find_callees(scope)
        value = (
            self.generate_call(self.rng.choice(callees), scope, 1)
            if callees
            else self.generate_expression("int", scope)
        )
        return f"note({value});"

    def generate_selection(self, scope: GlslScope) -> str:
        arms = [
            f"if ({self.generate_expression('bool', scope)}) {self.generate_block(scope, can_jump=True)}"
            for _ in range(self.rng.choice([1, 1, 2]))
        ]
        else_blocks = [self.generate_block(scope, can_jump=True)] if self.flip_coin(0.5) else []
        return " else ".join([*arms, *else_blocks])

    def generate_switch(self, scope: GlslScope) -> str:
        type_name, minimum, suffix = self.rng.choice([("int", -4, ""), ("uint", 0, "u")])
        values = self.rng.sample(range(minimum, minimum + 8), self.rng.randint(1, 4))
        labels = [f"case {value}{suffix}:" for value in values]
        if self.flip_coin(0.7):
            labels.insert(self.rng.randint(0, len(labels)), "default:")
        lines = []
        for label in labels:
            lines.append(label)
            if label == labels[-1] or self.flip_coin(0.75):
                lines.append(self.generate_block(replace(scope, is_in_switch=True), can_jump=True))
                if self.flip_coin(0.5):
                    lines.append("break;")
        selector = f"({self.generate_expression(type_name, scope)} & 7{suffix}) + {minimum}{suffix}"
        return f"switch ({selector}) {format_block(*lines)}"

    def generate_loop(self, scope: GlslScope) -> str:
        counter = self.allocate_name("i")
        limit = self.rng.randint(2, MAX_ITERATION_COUNT)
        inner = replace(
            scope.add_variable(GlslVariable(counter, "int", is_assignable=False)), loop_depth=scope.loop_depth + 1
        )
        body = self.generate_block(inner, can_jump=self.flip_coin(0.4))
        extra_condition = (
            f" && ({counter} < 2 || {self.generate_expression('bool', inner)})" if self.flip_coin(0.4) else ""
        )
        step = f", {self.generate_compound_assignment(inner).removesuffix(';')}" if self.flip_coin(0.3) else ""
        start = f"int {counter} = 0;"
        condition = f"{counter}++ < {limit}{extra_condition}"
        return self.rng.choice(
            [
                f"for ({start} {counter} < {limit}{extra_condition}; {counter}++{step}) {body}",
                f"for ({start};) {format_block(f'if (!({condition})) break;', body)}",
                f"{start}\nwhile ({condition}) {body}",
                f"{start}\ndo {body} while (++{counter} < {limit}{extra_condition});",
            ]
        )

    def generate_conditional_jump(self, scope: GlslScope) -> str:
        return f"if ({self.generate_expression('bool', scope)}) {format_block(self.generate_jump(scope))}"

    def generate_jump(self, scope: GlslScope) -> str:
        exits = []
        if scope.loop_depth or scope.is_in_switch:
            exits += ["break;"] * 2
        if scope.loop_depth:
            exits += ["continue;"] * 3
        # A return from main is guarded, so that most invocations execute the rest of the program.
        guard = "" if scope.return_type else f"if (id % 8u == {self.rng.randrange(8)}u) "
        return self.rng.choice([*exits, guard + self.generate_return(scope)])

    def generate_return(self, scope: GlslScope) -> str:
        if scope.return_type:
            return f"return {self.generate_expression(scope.return_type, scope)};"
        return "{ note(flag); finish(); return; }"

    def generate_expression(self, type_name: str, scope: GlslScope, depth: int = 2) -> str:
        if depth == 0 or self.flip_coin(0.15):
            references = self.find_references(type_name, scope, is_assignable=False)
            if references and self.flip_coin(0.85):
                return self.expand_template(self.rng.choice(references), scope, 0)
            if type_name == "bool" and self.flip_coin(0.8):
                return f"((trace & {1 << self.rng.randrange(32)}u) == 0u)"
            return self.rng.choice(LITERALS[type_name])
        callees = [function for function in self.find_callees(scope) if function.return_type == type_name]
        if callees and self.flip_coin(0.2):
            return self.generate_call(self.rng.choice(callees), scope, depth - 1)
        return self.expand_template(self.rng.choice(TEMPLATES[type_name]), scope, depth - 1)

    def find_callees(self, scope: GlslScope) -> list[GlslSignature]:
        if self.remaining_call_count <= 0 or scope.loop_depth > MAX_LOOP_DEPTH_OF_CALL:
            return []
        return [
            function
            for function in self.functions
            if all(self.find_references(type_name, scope, is_assignable=True) for _, type_name in function.parameters)
        ]

    def generate_call(self, function: GlslSignature, scope: GlslScope, depth: int) -> str:
        self.remaining_call_count -= 1
        placeholders = [
            f"{{{name}_lvalue}}" if qualifier == "inout" else f"{{{name}}}" for qualifier, name in function.parameters
        ]
        return self.expand_template(f"{function.name}({', '.join(placeholders)})", scope, depth)

    def find_references(self, type_name: str, scope: GlslScope, *, is_assignable: bool) -> list[str]:
        """Return a template for each variable, member and component of type `type_name` in `scope`."""
        return [
            variable.name + selector
            for variable in scope.variables
            if variable.is_assignable or not is_assignable
            for selector, selected_type in [("", variable.type), *SELECTORS.get(variable.type, [])]
            if selected_type == type_name
        ]

    def expand_template(self, template: str, scope: GlslScope, depth: int) -> str:
        def expand_placeholder(placeholder: re.Match[str]) -> str:
            kind, is_lvalue = placeholder.groups()
            if kind == "index":
                return self.rng.choice(["id", "trace", "uint(tally)", "2u"])
            if is_lvalue:
                return self.expand_template(
                    self.rng.choice(self.find_references(kind, scope, is_assignable=True)), scope, 0
                )
            return self.generate_expression(kind, scope, depth)

        return re.sub(r"\{(\w+?)(_lvalue)?\}", expand_placeholder, template)
