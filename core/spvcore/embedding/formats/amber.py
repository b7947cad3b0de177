"""AmberScript: `SHADER type name SPIRV-ASM [TARGET_ENV env]` up to `END`, or a `VIRTUAL_FILE` that a shader names."""

import re
from collections.abc import Iterator

from ...config.options import OptionError, Options
from ...model.settings import BAD_SETTING
from ..regions import Region, RegionKind
from ..registry import HostFormat, register_format

_COMMAND = r"(?m)^[ \t]*(?:SHADER|VIRTUAL_FILE)[ \t](?:\\\r?\n|[^\n])*+\n?"
_END = r"(?m)^[ \t]*END(?![^\s#])"
_ARGUMENT = r'#.*|"([^"\n]*)"|([^\s\\#]+)'
_KINDS = {"SPIRV-ASM": RegionKind.MODULE, "SPIRV-HEX": RegionKind.BINARY}


def _iter_shaders(text: str, _: int) -> Iterator[Region]:
    regions = []
    virtual_files: dict[str, tuple[int, int]] = {}
    offset = 0
    while command := re.compile(_COMMAND).search(text, offset):
        offset = command.end()
        tokens = [token for token in re.compile(_ARGUMENT).finditer(text, *command.span()) if token.lastindex]
        keyword, *arguments = map(_get_value, tokens)
        attributes = {_get_value(key): value for key, value in zip(tokens[4::2], tokens[5::2], strict=False)}
        shader_format = "".join(arguments[2:3])
        if "VIRTUAL_FILE" in attributes:
            body = virtual_files.pop(_get_value(attributes["VIRTUAL_FILE"]), None)
        elif "FILE" in attributes or shader_format == "PASSTHROUGH":
            body = None
        else:
            end = re.compile(_END).search(text, offset)
            body = offset, end.start() if end else len(text)
            offset = body[1]
        if body and keyword == "VIRTUAL_FILE":
            virtual_files["".join(arguments[:1])] = body
        elif body and shader_format in _KINDS:
            regions += _apply_target(Region(*body, _KINDS[shader_format]), attributes.get("TARGET_ENV"))
    return iter(sorted(regions, key=lambda region: region.start))


def _get_value(token: re.Match[str]) -> str:
    return token[1] or token[2] or ""


def _apply_target(region: Region, target: re.Match[str] | None) -> list[Region]:
    if target is None:
        return [region]
    try:
        environment = Options.from_flags(["--target-env", _get_value(target)]).target_env
    except OptionError as error:
        return [Region(*target.span(), RegionKind.ERROR, error=(BAD_SETTING, str(error))), region]
    return [region._replace(assembler_target=environment)]


register_format(HostFormat("Amber", _iter_shaders, (".amber",), ("amber",), r"#!amber\b", is_checked_by_default=True))
