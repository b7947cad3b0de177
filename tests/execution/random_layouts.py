"""Generates SPIR-V that copies a random struct, whole or in parts, between buffers with different explicit layouts.

A load or store at a wrong offset changes the contents of the target buffer.
"""

import itertools
import random
from typing import NamedTuple

PREAMBLE = """\
OpCapability Shader
OpCapability Int8
OpCapability Int16
OpCapability Int64
OpCapability UniformAndStorageBuffer8BitAccess
OpCapability UniformAndStorageBuffer16BitAccess
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %source %target %id
OpExecutionMode %main LocalSize 1 1 1
OpDecorate %id BuiltIn LocalInvocationIndex
OpDecorate %source DescriptorSet 0
OpDecorate %source Binding 0
OpDecorate %target DescriptorSet 0
OpDecorate %target Binding 1
"""
TYPES = """\
%void = OpTypeVoid
%fn_void = OpTypeFunction %void
%uint = OpTypeInt 32 0
%float1 = OpTypeFloat 32
%int1 = OpTypeInt 32 1
%char1 = OpTypeInt 8 1
%ushort1 = OpTypeInt 16 0
%long1 = OpTypeInt 64 1
%ptr_input = OpTypePointer Input %uint
%id = OpVariable %ptr_input Input
"""
BUFFER_SIZE = 16384
SCALAR_SIZES = {"float": 4, "int": 4, "char": 1, "ushort": 2, "long": 8}


class AbstractType(NamedTuple):
    kind: str
    elements: list[AbstractType]
    name: str = ""
    """The id of a scalar, vector or matrix type, which all layouts share."""
    scalar_size: int = 4


class ExplicitLayoutType(NamedTuple):
    name: str
    size: int
    alignment: int
    elements: list[ExplicitLayoutType]


def make_numeric_type(scalar, length):
    component = AbstractType("scalar", [], f"%{scalar}1", SCALAR_SIZES[scalar])
    return (
        component
        if length == 1
        else component._replace(kind="vector", elements=[component] * length, name=f"%{scalar}{length}")
    )


def generate_type(rng, depth, scalars):
    kinds = ["number", "number", "matrix"]
    if depth < 3:
        kinds += ["array", "struct"]
    kind = rng.choice(kinds) if depth else "struct"
    if kind == "number":
        return make_numeric_type(rng.choice(scalars), rng.randint(1, 4))
    if kind == "matrix":
        columns, rows = rng.randint(2, 4), rng.randint(2, 4)
        return AbstractType(kind, [make_numeric_type("float", rows)] * columns, f"%mat{columns}x{rows}")
    if kind == "array":
        return AbstractType(kind, [generate_type(rng, depth + 1, scalars)] * rng.randint(1, 5 - depth))
    return AbstractType(kind, [generate_type(rng, depth + 1, scalars) for _ in range(rng.randint(1, 4 - depth // 2))])


def round_up(size, alignment):
    return -(-size // alignment) * alignment


class LayoutGenerator:
    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.ids = (f"%{count}" for count in itertools.count(1))
        self.decorations = []
        self.code = []
        self.types = [f"%n{count} = OpConstant %uint {count}" for count in range(5)]
        for length in (2, 3, 4):
            self.types += [f"%{scalar}{length} = OpTypeVector %{scalar}1 {length}" for scalar in SCALAR_SIZES]
            self.types += [f"%mat{columns}x{length} = OpTypeMatrix %float{length} {columns}" for columns in (2, 3, 4)]

    def emit_instruction(self, lines, text):
        result = next(self.ids)
        lines.append(f"{result} = {text}")
        return result

    def add_random_padding(self, size, alignment):
        return round_up(size, alignment) + alignment * self.rng.choice([0, 0, 0, 0, 1, 2])

    def choose_vector_alignment(self, length, rules, scalar_size=4):
        is_packed = rules == "scalar" or (rules == "relaxed" and self.rng.random() < 0.3)
        return scalar_size if is_packed or length < 2 else scalar_size * round_up(length, 2)

    def assign_layout(self, abstract_type, rules, member_decorations):
        """Declare `abstract_type` under `rules`. Append the decorations of a matrix to `member_decorations`."""
        min_alignment = 16 if rules == "std140" else 1
        if abstract_type.kind in ("scalar", "vector"):
            size = abstract_type.scalar_size
            elements = [ExplicitLayoutType(element.name, size, size, []) for element in abstract_type.elements]
            return ExplicitLayoutType(
                abstract_type.name,
                size * max(len(elements), 1),
                self.choose_vector_alignment(len(elements), rules, size),
                elements,
            )
        if abstract_type.kind == "struct":
            return self.assign_struct_layout(abstract_type, rules, min_alignment)
        element = self.assign_layout(abstract_type.elements[0], rules, member_decorations)
        count = len(abstract_type.elements)
        if abstract_type.kind == "matrix":
            order = self.rng.choice(["RowMajor", "ColMajor"])
            vector_count, vector_length = (
                (len(element.elements), count) if order == "RowMajor" else (count, len(element.elements))
            )
            alignment = max(min_alignment, self.choose_vector_alignment(vector_length, rules))
            stride = self.add_random_padding(4 * vector_length, alignment)
            member_decorations += [order, f"MatrixStride {stride}"]
            return ExplicitLayoutType(abstract_type.name, vector_count * stride, alignment, [element] * count)
        alignment = max(min_alignment, element.alignment)
        name = self.emit_instruction(self.types, f"OpTypeArray {element.name} %n{count}")
        stride = self.add_random_padding(element.size, alignment)
        self.decorations.append(f"OpDecorate {name} ArrayStride {stride}")
        return ExplicitLayoutType(name, count * stride, alignment, [element] * count)

    def assign_struct_layout(self, abstract_type, rules, min_alignment):
        decorations = [[] for _ in abstract_type.elements]
        members = [
            self.assign_layout(element, rules, member_decorations)
            for element, member_decorations in zip(abstract_type.elements, decorations, strict=True)
        ]
        name = self.emit_instruction(self.types, f"OpTypeStruct {' '.join(member.name for member in members)}")
        end = 0
        order = list(range(len(members)))
        if self.rng.random() < 0.25:
            self.rng.shuffle(order)
        for index in order:
            offset = self.add_random_padding(end, members[index].alignment)
            end = offset + members[index].size
            self.decorations += [
                f"OpMemberDecorate {name} {index} {decoration}"
                for decoration in [f"Offset {offset}", *decorations[index]]
            ]
        alignment = max(min_alignment, *(member.alignment for member in members))
        return ExplicitLayoutType(name, round_up(end, alignment), alignment, members)

    def emit_copy(self, abstract_type, source, target, source_storage, depth):
        indexes = []
        while abstract_type.elements and len(indexes) < depth:
            index = self.rng.randrange(len(abstract_type.elements))
            is_computed = abstract_type.kind != "struct" and self.rng.random() < 0.6
            indexes.append(
                self.emit_instruction(self.code, f"OpIAdd %uint %zero %n{index}") if is_computed else f"%n{index}"
            )
            abstract_type = abstract_type.elements[index]
            source = source.elements[index]
            target = target.elements[index]

        def emit_access_chain(variable, storage, explicit_type):
            pointer_type = self.emit_instruction(self.types, f"OpTypePointer {storage} {explicit_type.name}")
            return self.emit_instruction(self.code, f"OpAccessChain {pointer_type} {variable} {' '.join(indexes)}")

        value = self.emit_instruction(
            self.code, f"OpLoad {source.name} {emit_access_chain('%source', source_storage, source)}"
        )
        if source.name != target.name:
            value = self.emit_instruction(self.code, f"OpCopyLogical {target.name} {value}")
        self.code.append(f"OpStore {emit_access_chain('%target', 'StorageBuffer', target)} {value}")


def generate_random_layout(seed):
    """Return the module's text, and whether its source is a uniform buffer."""
    generator = LayoutGenerator(seed)
    rng = generator.rng
    abstract_type = generate_type(rng, 0, ["char", "ushort", *SCALAR_SIZES] if seed % 3 else ["float", "int"])
    source_storage = rng.choice(["Uniform", "StorageBuffer"])
    source, target = (
        generator.assign_layout(abstract_type, rng.choice(["std140", "std430", "relaxed", "scalar"]), [])
        for _ in range(2)
    )
    for variable, storage, explicit_type in (("%source", source_storage, source), ("%target", "StorageBuffer", target)):
        generator.decorations.append(f"OpDecorate {explicit_type.name} Block")
        pointer = generator.emit_instruction(generator.types, f"OpTypePointer {storage} {explicit_type.name}")
        generator.types.append(f"{variable} = OpVariable {pointer} {storage}")
    # A depth of 0 copies the whole struct.
    depths = [0] if seed % 4 == 0 else [rng.randint(1, 6) for _ in range(8)]
    for depth in depths:
        generator.emit_copy(abstract_type, source, target, source_storage, depth)
    start = ["%main = OpFunction %void None %fn_void", "%entry = OpLabel", "%zero = OpLoad %uint %id"]
    lines = [
        PREAMBLE,
        *generator.decorations,
        TYPES,
        *generator.types,
        *start,
        *generator.code,
        "OpReturn",
        "OpFunctionEnd",
    ]
    return "\n".join(lines), source_storage == "Uniform"
