"""Expression templates for random programs. The placeholder `{int}` is any int, and `{int_lvalue}` an assignable one.

Every template is defined for all operands: divisors, shift counts, bit ranges and indexes are masked into range, the
operands of a signed `%` are not negative, and floats hold only small multiples of 0.5.
"""


def _build_integer_templates(type_name: str, suffix: str) -> list[str]:
    templates = [
        *(f"(X {operator} X)" for operator in "++--*&|^"),
        "(~X)",
        "(-X)",
        "(X << ({uint} & 31u))",
        "(X >> ({uint} & 31u))",
        "(X >> ({int} & 31))",
        f"(X / ((X & 255{suffix}) + 1{suffix}))",
        f"((X & 0x7fffffff{suffix}) % ((X & 255{suffix}) + 1{suffix}))",
        "min(X, X)",
        "max(X, X)",
        f"clamp(X, X & 63{suffix}, {type_name}(1000))",
        "bitfieldReverse(X)",
        "bitfieldExtract(X, {int} & 15, {int} & 15)",
        "bitfieldInsert(X, X, {int} & 15, {int} & 15)",
        "({bool} ? X : X)",
    ]
    return [template.replace("X", f"{{{type_name}}}") for template in templates]


_COMPARISONS = ["<", "<=", ">", ">=", "==", "!="]

TEMPLATES = {
    "int": [
        *_build_integer_templates("int", ""),
        "({int} / (-2 - ({int} & 255)))",
        "int({uint})",
        "int({bool})",
        "abs({int})",
        "sign({int})",
        "bitCount({int})",
        "bitCount({uint})",
        "findLSB({uint})",
        "findMSB({int})",
        "findMSB({uint})",
        "int(floor(float({int} >> 20) * 0.5))",
        "({ivec3}).y",
        "({ivec3})[{uint} % 3u]",
        "({int_lvalue}++)",
        "({int_lvalue} = {int})",
    ],
    "uint": [
        *_build_integer_templates("uint", "u"),
        "({uint} % ({uint} | 1u))",
        "uint({int})",
        "uint({bool})",
        "({uvec2}).x",
        "noted({uint})",
        "(--{uint_lvalue})",
        "({uint_lvalue} ^= {uint})",
    ],
    "bool": [
        *(f"({{{name}}} {operator} {{{name}}})" for name in ("int", "uint") for operator in _COMPARISONS),
        *3 * ["(({uint} & 4u) == 0u)", "({bool} && {bool})", "({bool} || {bool})"],
        "({bool} && noted({uint}) > {uint})",
        "({bool} || {int_lvalue}++ < {int})",
        "({bool} ^^ {bool})",
        "(!{bool})",
        "any(lessThan({ivec3}, {ivec3}))",
        "all(greaterThanEqual({uvec2}, {uvec2}))",
        "({Record} == {Record})",
    ],
    "ivec3": [
        *_build_integer_templates("ivec3", ""),
        *3 * ["ivec3({int}, {int}, {int})"],
        "ivec3({uvec2}, {int})",
        "({ivec3} * {int})",
        "({ivec3} >> uvec3({uvec2} & 31u, 7u))",
        "({ivec3}).zxx",
        "mix({ivec3}, {ivec3}, lessThan({ivec3}, {ivec3}))",
    ],
    "uvec2": [
        *_build_integer_templates("uvec2", "u"),
        *3 * ["uvec2({uint}, {uint})"],
        "uvec2(({ivec3}).zx)",
        "uvec2(bitCount({uvec2}))",
        "({uint} - {uvec2})",
    ],
    "Record": [
        "Record({int}, {uvec2}, int[3]({int}, {int}, {int}))",
        "({bool} ? {Record} : {Record})",
    ],
}

LITERALS = {
    "int": ["0", "1", "2", "7", "(-1)", "(-13)", "1000", "2147483647", "(-2147483647 - 1)"],
    "uint": ["0u", "1u", "3u", "31u", "32u", "65537u", "0x80000000u", "0xffffffffu"],
    "bool": ["true", "false"],
    "ivec3": ["ivec3(0)", "ivec3(1, -2, 3)", "ivec3(2147483647, -1, 256)"],
    "uvec2": ["uvec2(1u)", "uvec2(0xfffffff0u, 9u)"],
    "Record": ["Record(-4, uvec2(5u, 6u), int[3](7, 8, 9))"],
}

# For each composite type, the suffixes that select from a variable, each with its result type.
SELECTORS = {
    "ivec3": [(".x", "int"), (".z", "int"), ("[{index} % 3u]", "int"), (".yzx", "ivec3")],
    "uvec2": [(".y", "uint"), ("[{index} & 1u]", "uint")],
    "Record": [(".count", "int"), (".pair", "uvec2"), (".pair.x", "uint"), (".items[{index} % 3u]", "int")],
}
