"""Publishes diagnostics and the `spvls/status` notification."""

import json

from lsprotocol import types

from spvcore import Diagnostic, Position, ide

from .document import OpenDocument, serialize_range
from .protocol import EncodedJson, Json

STATUS_NOTIFICATION = "spvls/status"

_SEVERITIES = {"error": 1, "warning": 2, "hint": 4}
_INFORMATION_SEVERITY = 3
_FILE_START = ide.Range(Position(0, 0), Position(0, 0))


class DiagnosticPublisher:
    def __init__(self, document: OpenDocument) -> None:
        self._document = document
        self._encoded: dict[Diagnostic, str] = {}
        """The JSON text of each diagnostic that was last published, since an edit leaves nearly all unchanged."""

    def publish_report(self, report: ide.DiagnosticReport) -> None:
        document = self._document
        if document.is_listing:
            return
        diagnostics = report.diagnostics
        if document.project_error and document.host.region_count:
            diagnostics = [ide.make_settings_error(document.project_error), *diagnostics]
        items = [self._encoded.get(item) or json.dumps(serialize_diagnostic(document, item)) for item in diagnostics]
        self._encoded = dict(zip(diagnostics, items, strict=True))
        omitted_counts = {"more error": report.omitted_error_count, "more warning": report.omitted_warning_count}
        if omitted := [ide.pluralize(count, noun) for noun, count in omitted_counts.items() if count]:
            message = f"Not shown, as they are further from the last edit: {' and '.join(omitted)}"
            span = serialize_range(_FILE_START)
            summary = {"range": span, "severity": _INFORMATION_SEVERITY, "source": "spvls", "message": message}
            items.append(json.dumps(summary))
        identifier = f'"uri":{json.dumps(document.uri)},"version":{document.version}'
        params = EncodedJson(f'{{{identifier},"diagnostics":[{",".join(items)}]}}')
        document.client.connection.post_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, params)
        if document.client.initialization_options.get("status"):
            error_count = sum(diagnostic.severity == "error" for diagnostic in diagnostics)
            _publish_status(document, error_count + report.omitted_error_count + report.demoted_error_count)


def _publish_status(document: OpenDocument, error_count: int) -> None:
    if not (document.host.region_count or document.has_status):
        return
    document.has_status = document.host.region_count > 0
    target = ide.get_module_target(module.content if (module := document.host.find_nearest_module()) else None)
    identifier = {"uri": document.uri, "version": document.version}
    status = {"target": target.environment, "spirv": target.spirv_version, "errors": error_count}
    if not document.host.is_plain:
        status["regions"] = document.host.region_count
    document.client.connection.post_notification(STATUS_NOTIFICATION, identifier | status)


def serialize_diagnostic(document: OpenDocument, diagnostic: Diagnostic) -> Json:
    """`diagnostic` has host positions. Without `relatedInformation`, related locations are lines of the message."""
    result: Json = {
        "range": serialize_range(diagnostic.range),
        "severity": _SEVERITIES[diagnostic.severity],
        "code": diagnostic.code,
        "source": "spvls",
        "message": ide.escape_unprintable(diagnostic.message),
    }
    get_capability = document.client.get_capability
    related = [(span, ide.escape_unprintable(message)) for span, message in diagnostic.related]
    if related and get_capability("text_document.publish_diagnostics.related_information"):
        result["relatedInformation"] = [
            {"location": {"uri": document.uri, "range": serialize_range(span)}, "message": message}
            for span, message in related
        ]
    else:
        result["message"] += "".join(f"\nLine {span.start.line + 1}: {message}" for span, message in related)
    if ide.is_unused_id(diagnostic):
        tag = types.DiagnosticTag.Unnecessary
        if tag in (get_capability("text_document.publish_diagnostics.tag_support.value_set") or ()):
            result["tags"] = [tag.value]
    return result
