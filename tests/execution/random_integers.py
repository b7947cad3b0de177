"""Generates SPIR-V that applies integer instructions to scalars and vectors of every width and signedness.

An operand's signedness is chosen independently of its opcode, which GLSL cannot express. Operands are loaded or
constant, and are masked wherever a result would be undefined. Each result is extended to 64 bits by its own
signedness, so one that is not normalized changes the output.
"""

import itertools
import random
from typing import NamedTuple

INVOCATION_COUNT = 8
INPUT_ROW_COUNT = 6
OPS_PER_ROW = 6
WIDTHS = (8, 16, 32, 64)
PREAMBLE = """\
OpCapability Shader
OpCapability Int8
OpCapability Int16
OpCapability Int64
OpCapability DotProduct
OpCapability DotProductInputAll
OpCapability DotProductInput4x8Bit
%glsl = OpExtInstImport "GLSL.std.450"
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %input %output %id
OpExecutionMode %main LocalSize 8 1 1
OpDecorate %id BuiltIn LocalInvocationIndex
OpDecorate %input DescriptorSet 0
OpDecorate %input Binding 0
OpDecorate %output DescriptorSet 0
OpDecorate %output Binding 1
OpDecorate %values ArrayStride 8
OpDecorate %Buffer Block
OpMemberDecorate %Buffer 0 Offset 0
%void = OpTypeVoid
%fn_void = OpTypeFunction %void
%bool = OpTypeBool
%float = OpTypeFloat 32
%u32 = OpTypeInt 32 0
%u64 = OpTypeInt 64 0
%values = OpTypeRuntimeArray %u64
%Buffer = OpTypeStruct %values
%ptr_buffer = OpTypePointer StorageBuffer %Buffer
%ptr_value = OpTypePointer StorageBuffer %u64
%ptr_id = OpTypePointer Input %u32
%input = OpVariable %ptr_buffer StorageBuffer
%output = OpVariable %ptr_buffer StorageBuffer
%id = OpVariable %ptr_id Input
"""
ORDERINGS = ("LessThan", "LessThanEqual", "GreaterThan", "GreaterThanEqual")


class Integer(NamedTuple):
    width: int
    is_signed: bool = False
    length: int = 1

    @property
    def component(self):
        return self._replace(length=1)


U32, U64 = Integer(32), Integer(64)


def choose_bits(rng, width):
    """Return an unsigned value that is often at a boundary of some width, and has any number of leading zeros."""
    boundary = 1 << rng.choice([0, 7, 8, 15, 16, 31, 32, 63, width - 1])
    magnitude = rng.choice([boundary, boundary - 1, rng.getrandbits(rng.randint(1, 64)), rng.getrandbits(64)])
    return rng.choice([magnitude, magnitude, -magnitude]) % (1 << width)


class IntegerGenerator:
    def __init__(self, seed, constant_probability):
        self.rng = random.Random(seed)
        self.ids = (f"%{count}" for count in itertools.count(1))
        self.declarations = {}
        self.code = []
        self.hash = None
        self.constant_probability = constant_probability
        # The software device is slow to compile each buffer access, so there are few.
        self.inputs = [
            self.emit_instruction("Load", U64, self.emit_pointer("%input", row)) for row in range(INPUT_ROW_COUNT)
        ]

    def declare_id(self, text):
        return self.declarations.setdefault(text, next(self.ids))

    def declare_vector(self, component, length):
        return component if length == 1 else self.declare_id(f"OpTypeVector {component} {length}")

    def declare_type(self, type):
        is_predeclared = type.component in (U32, U64)
        component = (
            f"%u{type.width}" if is_predeclared else self.declare_id(f"OpTypeInt {type.width} {type.is_signed:d}")
        )
        return self.declare_vector(component, type.length)

    def declare_constant(self, type, *values):
        """`values` has one value for each component, or one for all."""
        component = self.declare_type(type.component)
        parts = [self.declare_id(f"OpConstant {component} {value % (1 << type.width):#x}") for value in values]
        if type.length == 1:
            return parts[0]
        constituents = " ".join(parts * (type.length // len(parts)))
        return self.declare_id(f"OpConstantComposite {self.declare_type(type)} {constituents}")

    def emit_instruction(self, op, type, *operands):
        """`op` lacks its `Op` prefix, or begins with `glsl`. `type` is an Integer or an id."""
        result, type_id = next(self.ids), self.declare_type(type) if isinstance(type, Integer) else type
        name = op.removeprefix("glsl ")
        head = f"Op{op} {type_id}" if name == op else f"OpExtInst {type_id} %glsl {name}"
        self.code.append(f"{result} = {head} {' '.join(map(str, operands))}")
        return result

    def emit_pointer(self, variable, row):
        index = self.emit_instruction("IAdd", U32, "%index", self.declare_constant(U32, row * INVOCATION_COUNT))
        return self.emit_instruction("AccessChain", "%ptr_value", variable, self.declare_constant(U32, 0), index)

    def choose_type(self, length):
        return Integer(self.rng.choice(WIDTHS), self.rng.random() < 0.5, length)

    def choose_signedness(self, type):
        return type._replace(is_signed=self.rng.random() < 0.5)

    def generate_operand(self, type, can_be_constant=True):
        if can_be_constant and self.rng.random() < self.constant_probability:
            return self.declare_constant(type, *(choose_bits(self.rng, type.width) for _ in range(type.length)))
        if type.length > 1:
            parts = (self.generate_operand(type.component, can_be_constant=False) for _ in range(type.length))
            return self.emit_instruction("CompositeConstruct", type, *parts)
        value = self.rng.choice(self.inputs)
        return (
            value if type == U64 else self.emit_instruction("Bitcast" if type.width == 64 else "SConvert", type, value)
        )

    def generate_mixed_operand(self, type):
        return self.generate_operand(self.choose_signedness(type))

    def generate_masked_operand(self, type, mask):
        return self.emit_instruction("BitwiseAnd", type, self.generate_operand(type), self.declare_constant(type, mask))

    def add_to_hash(self, type, value):
        for index in range(type.length):
            part = (
                value if type.length == 1 else self.emit_instruction("CompositeExtract", type.component, value, index)
            )
            if type.component != U64:
                op = "Bitcast" if type.width == 64 else "SConvert" if type.is_signed else "UConvert"
                part = self.emit_instruction(op, U64, part)
            if self.hash:
                part = self.emit_instruction(
                    "IAdd", U64, self.emit_instruction("IMul", U64, self.hash, self.declare_constant(U64, 31)), part
                )
            self.hash = part

    def store_hash(self, row):
        self.code.append(f"OpStore {self.emit_pointer('%output', row)} {self.hash}")
        self.hash = None

    # Each of these returns the type and the id of a result.

    def generate_unary(self, op, type):
        return type, self.emit_instruction(op, type, self.generate_mixed_operand(type))

    def generate_binary(self, op, type):
        return type, self.emit_instruction(
            op, type, self.generate_mixed_operand(type), self.generate_mixed_operand(type)
        )

    def generate_division(self, op, type):
        """The divisor has bit 1 set and bit 2 clear, so it is neither 0 nor -1."""
        type = type if op[0] == "S" else type._replace(is_signed=False)
        divisor = self.emit_instruction(
            "BitwiseOr", type, self.generate_masked_operand(type, ~4), self.declare_constant(type, 2)
        )
        dividend = self.generate_mixed_operand(type) if op[0] == "S" else self.generate_operand(type)
        return type, self.emit_instruction(op, type, dividend, divisor)

    def generate_shift(self, op, type):
        count = self.generate_masked_operand(self.choose_type(type.length), type.width - 1)
        return type, self.emit_instruction(op, type, self.generate_mixed_operand(type), count)

    def generate_comparison(self, op, type):
        operands = self.generate_mixed_operand(type), self.generate_mixed_operand(type)
        condition = self.emit_instruction(op, self.declare_vector("%bool", type.length), *operands)
        return type, self.emit_instruction(
            "Select", type, condition, self.generate_operand(type), self.generate_operand(type)
        )

    def generate_clamp(self, op, type):
        bounds = self.generate_operand(type), self.generate_operand(type)
        low, high = (self.emit_instruction(op.replace("Clamp", name), type, *bounds) for name in ("Min", "Max"))
        return type, self.emit_instruction(op, type, self.generate_mixed_operand(type), low, high)

    def generate_bit_field(self, op, type):
        # Mesa truncates a 64-bit field to 32 bits when it folds constants.
        value_count = 2 if op == "BitFieldInsert" else 1
        values = [self.generate_operand(type, can_be_constant=type.width < 64) for _ in range(value_count)]
        bounds = (self.generate_masked_operand(self.choose_type(1), type.width // 2 - 1) for _ in range(2))
        return type, self.emit_instruction(op, type, *values, *bounds)

    def generate_same_type(self, op, type):
        return type, self.emit_instruction(op, type, self.generate_operand(type))

    def generate_conversion(self, op, type):
        source = self.choose_signedness(type._replace(width=self.rng.choice([w for w in WIDTHS if w != type.width])))
        type = type._replace(is_signed=False) if op == "UConvert" else type
        return type, self.emit_instruction(op, type, self.generate_operand(source))

    def generate_float_round_trip(self, op, type):
        """The float is halved, so that it is in range even if it was rounded up."""
        floats, half = self.declare_vector("%float", type.length), self.declare_id("OpConstant %float 0.5")
        converted = self.emit_instruction(op, floats, self.generate_mixed_operand(type))
        halved = self.emit_instruction("FMul" if type.length == 1 else "VectorTimesScalar", floats, converted, half)
        if op == "ConvertSToF":
            return type, self.emit_instruction("ConvertFToS", type, halved)
        return type._replace(is_signed=False), self.emit_instruction(
            "ConvertFToU", type._replace(is_signed=False), halved
        )

    def generate_bitcast(self, op, type):
        shapes = itertools.product(WIDTHS, (False, True), (1, 2, 3, 4))
        sources = [Integer(*shape) for shape in shapes if shape[0] * shape[2] == type.width * type.length]
        return type, self.emit_instruction(
            op, type, self.generate_operand(self.rng.choice([one for one in sources if one != type]))
        )

    def generate_extended(self, op, type):
        type = type if op == "SMulExtended" else type._replace(is_signed=False)
        pair = self.declare_id(f"OpTypeStruct {self.declare_type(type)} {self.declare_type(type)}")
        result = self.emit_instruction(op, pair, self.generate_operand(type), self.generate_operand(type))
        self.add_to_hash(type, self.emit_instruction("CompositeExtract", type, result, 0))
        return type, self.emit_instruction("CompositeExtract", type, result, 1)

    def generate_dot(self, op, type):
        """The components of a saturating product are small, as only adding the accumulator may overflow."""
        width = self.rng.choice([width for width in WIDTHS if width <= type.width])
        vector = Integer(width, op.startswith("SDot"), max(type.length, 2))
        type = type.component._replace(is_signed=type.is_signed and op[0] == "S")
        is_saturating = op.endswith("Sat")
        factors = [self.generate_masked_operand(vector, 3 if is_saturating else -1) for _ in range(2)]
        return type, self.emit_instruction(
            op, type, *factors, *([self.generate_operand(type)] if is_saturating else [])
        )

    def generate_shuffle(self, op, type):
        type = type._replace(length=max(type.length, 2))
        indexes = [self.rng.randrange(2 * type.length) for _ in range(type.length)]
        return type, self.emit_instruction(op, type, self.generate_operand(type), self.generate_operand(type), *indexes)

    def generate_dynamic_access(self, op, type):
        type = type._replace(length=max(type.length, 2))
        vector, index = self.generate_operand(type), self.generate_masked_operand(self.choose_type(1), 1)
        if op == "VectorExtractDynamic":
            return type.component, self.emit_instruction(op, type.component, vector, index)
        return type, self.emit_instruction(op, type, vector, self.generate_operand(type.component), index)


GENERATORS = {
    op: generate
    for generate, ops in {
        IntegerGenerator.generate_unary: ["Not", "SNegate", "BitCount", "glsl SAbs", "glsl SSign"],
        IntegerGenerator.generate_binary: [
            *("IAdd", "ISub", "IMul", "BitwiseAnd", "BitwiseOr", "BitwiseXor"),
            *(f"glsl {prefix}{name}" for prefix in "SU" for name in ("Min", "Max")),
        ],
        IntegerGenerator.generate_division: ["UDiv", "UMod", "SDiv", "SRem", "SMod"],
        IntegerGenerator.generate_shift: ["ShiftLeftLogical", "ShiftRightLogical", "ShiftRightArithmetic"],
        IntegerGenerator.generate_comparison: [
            *("IEqual", "INotEqual"),
            *(prefix + ordering for prefix in "SU" for ordering in ORDERINGS),
        ],
        IntegerGenerator.generate_clamp: ["glsl SClamp", "glsl UClamp"],
        IntegerGenerator.generate_bit_field: ["BitFieldInsert", "BitFieldSExtract", "BitFieldUExtract"],
        IntegerGenerator.generate_same_type: ["BitReverse"],
        IntegerGenerator.generate_conversion: ["SConvert", "UConvert"],
        IntegerGenerator.generate_float_round_trip: ["ConvertSToF", "ConvertUToF"],
        IntegerGenerator.generate_bitcast: ["Bitcast"],
        IntegerGenerator.generate_extended: ["IAddCarry", "ISubBorrow", "UMulExtended", "SMulExtended"],
        IntegerGenerator.generate_dot: ["SDot", "UDot", "SUDot", "SDotAccSat", "UDotAccSat", "SUDotAccSat"],
        IntegerGenerator.generate_shuffle: ["VectorShuffle"],
        IntegerGenerator.generate_dynamic_access: ["VectorExtractDynamic", "VectorInsertDynamic"],
    }.items()
    for op in ops
}


def generate_integer_program(seed, width, constant_probability):
    """Return a module that applies every instruction at `width`, and the instructions hashed in each output row."""
    generator, rows = IntegerGenerator(seed, constant_probability), []
    for row, batch in enumerate(itertools.batched(GENERATORS, OPS_PER_ROW, strict=False)):
        rows.append([])
        for op in batch:
            type = generator.choose_type(generator.rng.choice([1, 1, 1, 2, 3, 4]))._replace(width=width)
            generator.add_to_hash(*GENERATORS[op](generator, op, type))
            rows[-1].append(f"{op} of {type}")
        generator.store_hash(row)
    declarations = [f"{result} = {text}" for text, result in generator.declarations.items()]
    start = ["%main = OpFunction %void None %fn_void", "%entry = OpLabel", "%index = OpLoad %u32 %id"]
    return "\n".join([PREAMBLE, *declarations, *start, *generator.code, "OpReturn", "OpFunctionEnd"]), rows
