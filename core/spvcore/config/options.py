"""The options of the assembler, validator and translator, and their command-line flags."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ..grammar import GrammarError, load_grammar
from ..support.discovery import describe_unknown_code, find_code
from ..support.messages import find_closest_match, format_list, format_suggestion, truncate_text
from .disassembler_options import DISASSEMBLER_FLAG_HELP, DisassemblerOptions
from .environments import ENVIRONMENTS, Environment


class OptionError(ValueError):
    """A flag is unknown, or has an invalid value."""


class Options(DisassemblerOptions):
    """An immutable set of options. It records which are explicit, so that `with_defaults` can layer several sources."""

    explicit: frozendict[str, Any]
    """The options that were passed to the constructor. The others have the defaults below."""

    target_env: Environment | None = None
    preserve_numeric_ids: bool = False
    grammar: str | None = None
    """The absolute path of a directory of JSON grammars."""

    ignore: tuple[str, ...] = ()
    """The names of the diagnostic codes that are not reported."""
    syntax_only: bool = False

    relax_logical_pointer: bool = False
    relax_block_layout: bool = False
    uniform_buffer_standard_layout: bool = False
    scalar_block_layout: bool = False
    workgroup_scalar_block_layout: bool = False
    skip_block_layout: bool = False
    relax_struct_store: bool = False
    allow_localsizeid: bool = False
    allow_offset_texture_operand: bool = False
    allow_vulkan_32_bit_bitwise: bool = False
    before_hlsl_legalization: bool = False
    buffer_descriptor_layout: tuple[int, int] | None = None
    image_descriptor_layout: tuple[int, int] | None = None
    sampler_descriptor_layout: tuple[int, int] | None = None
    tensor_descriptor_layout: tuple[int, int] | None = None
    max_struct_members: int = 16383
    max_struct_depth: int = 255
    max_local_variables: int = 524287
    max_global_variables: int = 65535
    max_switch_branches: int = 16383
    max_function_args: int = 255
    max_control_flow_nesting_depth: int = 1023
    max_access_chain_indexes: int = 255
    max_id_bound: int = 0x3FFFFF

    spec: tuple[tuple[int, str], ...] = ()
    bind: tuple[tuple[tuple[int, ...], tuple[int, ...]], ...] = ()
    entry_point: str | None = None
    texel_formats: tuple[tuple[tuple[int, int], str], ...] = ()
    """Pairs of a (set, binding) and the name of a WGSL texel format."""
    link_with: str | None = None
    linked_module: str | None = None
    """The assembly text of the file that `link_with` names. The caller reads it; it has no flag."""
    sample_count: int | None = None
    sampler_binding_offset: int = 500
    comparison_binding_offset: int = 250
    array_binding_stride: int = 16
    push_constant_binding: tuple[int, int] | None = None
    storage_format: str | None = None
    flip_y: bool = False
    ignore_point_size: bool = False
    ignore_memory_order: bool = False
    ignore_early_fragment_tests: bool = False
    ignore_float_controls: bool = False
    assume_base_level: bool = False
    zero_draw_parameters: bool = False

    def __init__(self, **values: Any) -> None:
        if unknown := values.keys() - _OPTION_NAMES:
            raise TypeError(f"there is no option named {format_list(sorted(unknown))}")
        vars(self).update(values, explicit=frozendict(values))

    @classmethod
    def from_flags(cls, flags: Iterable[str]) -> Options:
        """Parse arguments such as `["--target-env", "vulkan1.1"]`, or raise OptionError."""
        values: dict[str, Any] = {}
        arguments = iter(flags)
        for argument in arguments:
            name, equals, inline_value = argument.partition("=")
            flag = _get_flag(name)
            if flag.parse is None and equals:
                raise OptionError(f"{name} takes no value")
            if flag.parse is None:
                values[flag.option_name] = True
                continue
            text = inline_value if equals else next(arguments, None)
            if flag.is_repeatable:
                values[flag.option_name] = (*values.get(flag.option_name, ()), *flag.parse_items(text))
            else:
                values[flag.option_name] = flag.parse_value(text)
        return cls(**values)

    @classmethod
    def from_settings(cls, settings: Mapping[str, object]) -> Options:
        """Parse a table such as `{"target-env": "vulkan1.1", "scalar-block-layout": True}`, or raise OptionError."""
        values: dict[str, Any] = {}
        for key, value in settings.items():
            flag = _get_flag(f"--{key}")
            if flag.parse is None and not isinstance(value, bool):
                raise OptionError(f"{key} must be true or false, but is {truncate_text(repr(value))}")
            if flag.is_repeatable:
                items = value if isinstance(value, list) else [value]
                values[flag.option_name] = tuple(parsed for item in items for parsed in flag.parse_items(str(item)))
            else:
                values[flag.option_name] = value if flag.parse is None else flag.parse_value(str(value))
        return cls(**values)

    def with_defaults(self, defaults: Options) -> Options:
        """Return these options, with `defaults` supplying each one that is not explicit here.

        A repeatable option is a tuple of keys or of (key, value) pairs, and is merged by key.
        """
        if not (self.explicit and defaults.explicit):
            return self if self.explicit else defaults
        values = dict(defaults.explicit | self.explicit)
        for name in _REPEATABLE_OPTION_NAMES:
            if name in self.explicit and name in defaults.explicit:
                items = (*defaults.explicit[name], *self.explicit[name])
                values[name] = tuple({item if isinstance(item, str) else item[0]: item for item in items}.values())
        return Options(**values)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("Options are immutable")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Options) and self.explicit == other.explicit

    def __hash__(self) -> int:
        return hash(self.explicit)

    def __repr__(self) -> str:
        return f"Options({', '.join(f'{name}={value!r}' for name, value in self.explicit.items())})"


class Flag(NamedTuple):
    name: str
    help: str
    parse: Callable[[str], Any] | None = None
    """Converts the flag's argument to the option's value. None for a Boolean flag, which has no argument."""
    metavar: str = ""
    is_repeatable: bool = False
    attribute_name: str = ""
    """The attribute of `Options`, where it differs from the flag's name."""

    separator: str = ""
    """Separates several items in one argument of a repeatable flag."""

    @property
    def option_name(self) -> str:
        return self.attribute_name or self.name.removeprefix("--").replace("-", "_")

    def parse_items(self, text: str | None) -> list[Any]:
        if text and self.separator:
            return [self.parse_value(item.strip()) for item in text.split(self.separator)]
        return [self.parse_value(text)]

    def parse_value(self, text: str | None) -> Any:
        assert self.parse
        if text is None:
            raise OptionError(f"{self.name} needs a value, {self.metavar}")
        try:
            return self.parse(text)
        except OptionError:
            raise
        except ValueError:
            raise OptionError(f"{self.name} takes {self.metavar}, but was given '{truncate_text(text)}'") from None


def _get_flag(name: str) -> Flag:
    if name not in FLAGS:
        raise OptionError(
            f"{truncate_text(name)} is not an option{format_suggestion(find_closest_match(name, FLAGS.keys()))}"
        )
    return FLAGS[name]


def _parse_environment(name: str) -> Environment:
    if name not in ENVIRONMENTS:
        raise OptionError(f"'{truncate_text(name)}' is not a target environment; choose {format_list(ENVIRONMENTS)}")
    return ENVIRONMENTS[name]


def _parse_code_name(name: str) -> str:
    if find_code(name) is None:
        raise OptionError(describe_unknown_code(name))
    return name


def _parse_grammar_directory(text: str) -> str:
    directory = str(Path(text).absolute())
    try:
        load_grammar(directory)
    except GrammarError as error:
        raise OptionError(str(error)) from None
    return directory


def _parse_count(text: str) -> int:
    if not text.isdecimal():
        raise ValueError(text)
    return int(text)


def _parse_pair(text: str) -> tuple[int, int]:
    first, second = text.split(":")
    return _parse_count(first), _parse_count(second)


def _parse_specialization(text: str) -> tuple[int, str]:
    spec_id, value = text.split("=")
    return _parse_count(spec_id), value


def _parse_binding_remap(text: str) -> tuple[tuple[int, ...], tuple[int, ...]]:
    source, target = text.split("=")
    if ":" in text:
        return _parse_pair(source), _parse_pair(target)
    return (_parse_count(source),), (_parse_count(target),)


def _parse_texel_format(text: str) -> tuple[tuple[int, int], str]:
    binding_point, texel_format = text.split("=")
    return _parse_pair(binding_point), texel_format


def _parse_sample_count(text: str) -> int:
    if text not in ("1", "4"):
        raise ValueError(text)
    return int(text)


GRAMMAR_FLAG = Flag(
    "--grammar", "a directory of Khronos's JSON grammars, for newer or private names", _parse_grammar_directory, "DIR"
)
DISASSEMBLER_FLAGS = [Flag(name, help) for name, help in DISASSEMBLER_FLAG_HELP.items()]
TARGET_FLAGS = [
    Flag(
        "--target-env", "the target environment to validate for, such as vulkan1.2 or webgpu", _parse_environment, "ENV"
    ),
    Flag("--preserve-numeric-ids", "keep numeric ids when assembling, so that %12 is id 12"),
    GRAMMAR_FLAG,
]
CHECK_FLAGS = [
    Flag(
        "--ignore",
        "do not report diagnostics with these codes; repeatable",
        _parse_code_name,
        "CODE[,CODE...]",
        is_repeatable=True,
        separator=",",
    ),
    Flag("--syntax-only", "report only syntax errors, so that a fragment of a module can pass"),
]
VALIDATOR_FLAGS = [
    Flag("--relax-logical-pointer", "allow logical pointers to be stored in variables and returned from functions"),
    Flag(
        "--relax-block-layout",
        "allow vectors in blocks to have their component's alignment; implied by Vulkan 1.1 and later",
    ),
    Flag("--uniform-buffer-standard-layout", "allow std430 layout in uniform buffers"),
    Flag("--scalar-block-layout", "allow scalar layout in buffers and push constants"),
    Flag("--workgroup-scalar-block-layout", "allow scalar layout in Workgroup blocks"),
    Flag("--skip-block-layout", "do not validate the offsets and strides of blocks"),
    Flag("--relax-struct-store", "allow OpStore between different struct types with the same layout"),
    Flag("--allow-localsizeid", "allow the LocalSizeId execution mode before Vulkan 1.3"),
    Flag("--allow-offset-texture-operand", "allow the Offset image operand on non-gather instructions in Vulkan"),
    Flag("--allow-vulkan-32-bit-bitwise", "allow bit operations on widths other than 32 in Vulkan"),
    Flag("--before-hlsl-legalization", "allow the invalid code that DXC emits before its legalization passes"),
    *(
        Flag(
            f"--{kind}-descriptor-layout",
            f"the size and alignment of {kind} descriptors in a descriptor heap",
            _parse_pair,
            "SIZE:ALIGN",
        )
        for kind in ("buffer", "image", "sampler", "tensor")
    ),
    *(
        Flag(f"--max-{limit}", f"the maximum {quantity}", _parse_count, "N")
        for limit, quantity in {
            "struct-members": "number of members in a struct",
            "struct-depth": "nesting depth of structs",
            "local-variables": "number of variables in a function",
            "global-variables": "number of module-scope variables",
            "switch-branches": "number of cases in an OpSwitch",
            "function-args": "number of parameters of a function",
            "control-flow-nesting-depth": "nesting depth of selections and loops",
            "access-chain-indexes": "number of indexes in an access chain",
            "id-bound": "id bound",
        }.items()
    ),
]
TRANSLATOR_FLAGS = [
    Flag("--entry-point", "translate only the entry point with this name, and what it uses", str, "NAME"),
    Flag("--link-with", "the module of the pipeline's other stage, so that both interfaces agree", str, "FILE"),
    Flag(
        "--spec",
        "set the specialization constant with SpecId ID to VALUE; repeatable",
        _parse_specialization,
        "ID=VALUE",
        is_repeatable=True,
    ),
    Flag(
        "--bind",
        "remap a descriptor set to a bind group, or one binding to a group and binding; repeatable",
        _parse_binding_remap,
        "SET[:BINDING]=GROUP[:BINDING]",
        is_repeatable=True,
    ),
    Flag(
        "--sample-count", "the pipeline's sample count, for FragCoord under sample shading", _parse_sample_count, "1|4"
    ),
    Flag(
        "--sampler-binding-offset",
        "the offset from a texture's binding to that of its sampler; 500 by default",
        _parse_count,
        "N",
    ),
    Flag(
        "--comparison-binding-offset",
        "the offset from a sampler's binding to that of its comparison variant; 250 by default",
        _parse_count,
        "N",
    ),
    Flag(
        "--array-binding-stride",
        "the binding stride between the elements of a resource array; 16 by default",
        _parse_count,
        "N",
    ),
    Flag(
        "--push-constant-binding",
        "translate push constants to a uniform buffer at this group and binding",
        _parse_pair,
        "GROUP:BINDING",
    ),
    Flag("--storage-format", "the WGSL texel format of storage images whose Image Format is Unknown", str, "FORMAT"),
    Flag(
        "--texel-format",
        "the WGSL texel format of one storage image or texel buffer; repeatable",
        _parse_texel_format,
        "SET:BINDING=FORMAT",
        is_repeatable=True,
        attribute_name="texel_formats",
    ),
    Flag("--flip-y", "negate the y coordinate of each vertex's Position"),
    Flag("--ignore-point-size", "drop writes to PointSize, so that points are one pixel wide"),
    Flag("--ignore-memory-order", "drop the memory ordering of fences between workgroups, and make atomics relaxed"),
    Flag("--ignore-early-fragment-tests", "run depth and stencil tests after the shader, despite EarlyFragmentTests"),
    Flag("--ignore-float-controls", "drop NoContraction, Invariant and the float modes that WebGPU does not guarantee"),
    Flag("--assume-base-level", "assume that samplers have a lodMinClamp of 0, where WGSL can only read mip level 0"),
    Flag("--zero-draw-parameters", "read BaseVertex, BaseInstance and DrawIndex as zero"),
]
FLAGS = {
    flag.name: flag for flag in (*TARGET_FLAGS, *CHECK_FLAGS, *VALIDATOR_FLAGS, *TRANSLATOR_FLAGS, *DISASSEMBLER_FLAGS)
}
_OPTION_NAMES = frozenset(flag.option_name for flag in FLAGS.values()) | {"linked_module"}
_REPEATABLE_OPTION_NAMES = [flag.option_name for flag in FLAGS.values() if flag.is_repeatable]
