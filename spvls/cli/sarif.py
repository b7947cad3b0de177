"""Builds a SARIF 2.1.0 log, the format that code-scanning services read."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from spvcore import Diagnostic
from spvcore.support.diagnostics import CODES, Code, Range
from spvcore.support.discovery import import_submodules

from .. import __version__
from .check_result import CheckResult
from .terminal import replace_unprintable

type _Json = dict[str, Any]

_LEVELS = {"error": "error", "warning": "warning", "hint": "note"}
_SEVERITY_HELP = {
    "error": "This is an error, so `spvls check` exits with status 1.",
    "warning": "This is a warning, which does not change the exit status of `spvls check`.",
    "hint": "This is a note, which does not change the exit status of `spvls check`.",
}


def build_sarif_log(check_results: Sequence[CheckResult], usage_errors: Sequence[str]) -> _Json:
    results = [
        _build_result(check_result, diagnostic)
        for check_result in check_results
        for diagnostic in check_result.diagnostics
    ]
    codes = {result["ruleId"] for result in results}
    if not codes <= CODES.keys():
        # A code is registered when its module is imported, which may have happened only in a worker process.
        import_submodules("spvcore")
    driver = {"name": "spvls", "version": __version__, "rules": [_build_rule(CODES[code]) for code in sorted(codes)]}
    run = {
        "tool": {"driver": driver},
        "invocations": [_build_invocation(check_results, usage_errors)],
        "columnKind": "utf16CodeUnits",
        "newlineSequences": ["\r\n", "\n", "\r"],
        "results": results,
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _build_rule(code: Code) -> _Json:
    return {
        "id": code.name,
        "shortDescription": _build_message(code.description),
        "fullDescription": _build_message(code.description),
        "help": _build_message(f"{code.description} {_SEVERITY_HELP[code.severity]}"),
        "defaultConfiguration": {"level": _LEVELS[code.severity]},
    }


def _build_invocation(check_results: Sequence[CheckResult], usage_errors: Sequence[str]) -> _Json:
    """Report each failure as a notification, or a consumer would treat an unchecked file as free of errors."""
    file_errors = [
        {
            "level": "error",
            "message": _build_message(check_result.failure),
            "locations": [_build_location(check_result)],
        }
        for check_result in check_results
        if check_result.failure
    ]
    return {
        "executionSuccessful": not (file_errors or usage_errors),
        "toolExecutionNotifications": file_errors,
        "toolConfigurationNotifications": [
            {"level": "error", "message": _build_message(text)} for text in usage_errors
        ],
    }


def _build_result(check_result: CheckResult, diagnostic: Diagnostic) -> _Json:
    def build_located_message(text: str, text_range: Range) -> _Json:
        return _build_message(
            f"{text} (line {text_range.start.line + 1} of `spvls dis`)" if check_result.is_binary else text
        )

    related = [
        _build_location(check_result, text_range) | {"id": index, "message": build_located_message(text, text_range)}
        for index, (text_range, text) in enumerate(diagnostic.related)
    ]
    return {
        "ruleId": diagnostic.code,
        "level": _LEVELS[diagnostic.severity],
        "message": build_located_message(diagnostic.message, diagnostic.range),
        "locations": [_build_location(check_result, diagnostic.range)],
        "relatedLocations": related,
    }


def _build_message(text: str) -> _Json:
    """Escape what a consumer would read as a placeholder (section 3.11.5) or an embedded link (3.11.6)."""
    if "](" in text:
        text = re.sub(r"[\\\[\]]", r"\\\g<0>", text)
    return {"text": replace_unprintable(text).replace("{", "{{").replace("}", "}}")}


def _build_location(check_result: CheckResult, text_range: Range | None = None) -> _Json:
    path = Path(check_result.path)
    uri = path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))
    location: _Json = {"artifactLocation": {"uri": uri}}
    if text_range and (byte_range := check_result.byte_ranges.get(text_range)):
        location["region"] = {"byteOffset": byte_range.start, "byteLength": len(byte_range)}
    elif text_range and not check_result.is_binary:
        location["region"] = {
            "startLine": text_range.start.line + 1,
            "startColumn": text_range.start.character + 1,
            "endLine": text_range.end.line + 1,
            "endColumn": text_range.end.character + 1,
        }
    return {"physicalLocation": location}
