"""C and C++: raw string literals that contain assembly, and array initializers that begin with the magic number."""

import re
from collections.abc import Iterator

from ...config.options import Options
from ..fragments import classify_text
from ..regions import Region, RegionKind
from ..registry import HostFormat, register_format
from ..settings import read_settings

_COMMENT = r"//(?:\\\r?\n|[^\n])*+|/\*(?s:.*?)(?:\*/|\Z)"
_SPACE = rf"(?:\s++|{_COMMENT})*+"
_RAW_PREFIX = r'(?:u8|[uUL])?R"'
_MAGIC_NUMBER = r"(?i:0x0?7230203|119734787|(?:0x0?)?3,\s*(?:0x0?)?2,\s*(?:0x23|35),\s*(?:0x0?)?7)[uUlL]*\b"
_TOKEN = "|".join(
    [
        rf"(?P<array>(?:\{{|\A){_SPACE}(?P<words>{_MAGIC_NUMBER}(?:[\s,]++|\d\w*+|{_COMMENT})*+)(?=\}}|\Z))",
        rf"(?P<comment>{_COMMENT})",
        rf'(?P<raw>{_RAW_PREFIX}(?P<delimiter>[^\s()\\]{{0,16}})\((?P<body>(?s:.*?))(?:\)(?P=delimiter)"|\Z))',
        r'"(?:[^"\\\n]++|\\\r?(?s:.))*+"?',
        r"'(?:[^'\\\n]++|\\.)*+'?",
        # A quote in a number is a digit separator.
        rf"(?P<code>(?:\d[\w']*+|(?!{_RAW_PREFIX})\w++|[^\w\"'/{{]++)++|.)",
    ]
)
_SETTINGS_COMMENT = r"/[/*]+[ \t]*(spvls:.*?)(?:\*/|\r?\n|\r?\Z)"
# The operator can be outside a conversion, as in `prefix + std::string(R"(...)")`.
_CONCATENATION_BEFORE = r'(?:\+=?|"|\bappend\s*\()\s*(?:std::string\s*\(\s*)?\Z'
_CONCATENATION_AFTER = rf'{_SPACE}(?:\){_SPACE})?(?:\+|<<|\.append\b)|{_SPACE}["\w]'
_CONTEXT_LENGTH = 40
_MIN_ARRAY_LENGTH = 6
"""More than a header, which code that writes a module may begin with."""


def _iter_literals(text: str, offset: int) -> Iterator[Region]:
    options = Options()
    statement_start = offset
    preceding_code = ""
    for token in re.compile(_TOKEN).finditer(text, offset):
        match token.lastgroup:
            case "comment":
                if "spvls:" in token[0] and (comment := re.match(_SETTINGS_COMMENT, token[0])):
                    settings = read_settings(f"; {comment[1]}")
                    options = options.with_defaults(settings.options)
                    for _, code, message in settings.errors[:1]:
                        yield Region(
                            *token.span(), RegionKind.ERROR, error=(code, message), restart_offset=statement_start
                        )
                continue
            case "code" if terminator_stop := max(token[0].rfind(";"), token[0].rfind("}")) + 1:
                statement_start = token.start() + terminator_stop
                options = Options()
            case "raw" if kind := classify_text(token["body"]):
                is_continued = re.compile(_CONCATENATION_AFTER).match(text, token.end())
                if is_continued or re.search(_CONCATENATION_BEFORE, preceding_code):
                    kind = RegionKind.FRAGMENT
                yield Region(*token.span("body"), kind, options, restart_offset=statement_start)
                options = Options()
            case "array" if token["words"].count(",") >= _MIN_ARRAY_LENGTH:
                yield Region(*token.span("words"), RegionKind.BINARY, options, restart_offset=statement_start)
        preceding_code = token[0].rstrip()[-_CONTEXT_LENGTH:] or preceding_code


register_format(
    HostFormat(
        "C or C++",
        _iter_literals,
        (".c", ".cc", ".cpp", ".cxx", ".c++", ".h", ".hh", ".hpp", ".hxx", ".inc", ".inl", ".mm"),
        ("c", "cpp", "objcpp", "objective-cpp"),
        has_negative_tests=True,
    )
)
