"""Reads the flags that the `; RUN:` lines of a lit test pass to spirv-as and spirv-val."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from ..config.environments import Environment
from ..config.options import FLAGS, VALIDATOR_FLAGS, OptionError, Options

_COMMAND = re.compile(r"(?P<negation>\bnot\s+%?)?\bspirv-(?P<tool>as|val)\b(?P<arguments>[^|&;\n]*)")
_TOOL_FLAGS = {
    "as": {"--target-env"},
    "val": {"--target-env", *(flag.name for flag in VALIDATOR_FLAGS)},
}


class RunLineSettings(NamedTuple):
    options: Options
    assembler_target: Environment | None
    """It sets the module's version, whatever environment spirv-val then checks."""


@lru_cache(maxsize=64)
def parse_run_lines(lines: tuple[str, ...]) -> RunLineSettings:
    """`lines` are the texts after `RUN:`. Of several values for a flag, the first applies."""
    script = "".join(f"{line.rstrip()}\n" for line in lines).replace("\\\n", " ")
    commands = [*_COMMAND.finditer(script)]
    validator_commands = [command for command in commands if command["tool"] == "val"]
    # `not spirv-val` beside a plain one shows which flags the module fails under, not which it is written for.
    passing_commands = [command for command in validator_commands if not command["negation"]]
    assembler_options = _merge_flags(command for command in commands if command["tool"] == "as")
    validator_options = _merge_flags(passing_commands or validator_commands)
    return RunLineSettings(validator_options.with_defaults(assembler_options), assembler_options.target_env)


def _merge_flags(commands: Iterable[re.Match[str]]) -> Options:
    options = Options()
    for command in commands:
        for flag in _iter_flags(command["arguments"], _TOOL_FLAGS[command["tool"]]):
            # The value may be a lit substitution, which only the test runner can expand.
            with suppress(OptionError):
                options = options.with_defaults(Options.from_flags(flag))
    return options


def _iter_flags(arguments: str, flag_names: set[str]) -> Iterator[list[str]]:
    """Yield each flag of `flag_names` in `arguments`, followed by its value if it takes one."""
    tokens = arguments.replace("=", " ").split()
    for index, token in enumerate(tokens):
        if token in flag_names:
            yield tokens[index : index + (2 if FLAGS[token].parse else 1)]
