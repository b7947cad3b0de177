"""Benchmarks the latency of language server requests."""

from functools import partial

from tests.support.lsp import LspClient

from .session import ITERATION_COUNT, BenchmarkSession, make_position
from .timing import LARGE, SHADERS, SMALL, format_milliseconds, get_module_text, measure_seconds, print_table


def benchmark_features():
    columns = {}
    for size in (SMALL, SHADERS, LARGE):
        with LspClient() as client:
            startup_seconds = measure_seconds(client.initialize)
            session = BenchmarkSession(client, get_module_text(size))
            show_wgsl = partial(client.execute_command, "spvls.showWgsl", session.buffer.uri)
            session.record_time("Show WGSL", show_wgsl)
            for iteration in range(ITERATION_COUNT):
                line = session.choose_line("OpFAdd")
                for row, (feature, params) in _build_requests(
                    line, session.lines[line], include_full_document=iteration < 2
                ).items():
                    session.record_time(row, partial(session.buffer.request_feature, feature, **params))
                if iteration < 2:
                    session.time_typo_and_fix("edit", line)
                    session.record_time("Show WGSL after an edit", show_wgsl)
                    _time_preview_delta(session, line)
                    _time_edit_during_preview(session, line)
            session.times["Slowest answer while a file opens"] = [_measure_slowest_response_while_opening(client, size)]
        del session.times["edit"], session.times["Open, until checked"]
        columns[size] = {
            row: format_milliseconds(duration)
            for row, duration in ({"Start, until initialized": startup_seconds} | session.get_medians()).items()
        }
    print_table("Features", columns)


def _measure_slowest_response_while_opening(client, size):
    buffer = client.open_document(get_module_text(size), "untitled:again")
    times = []
    while not any(message.get("params", {}).get("uri") == buffer.uri for message in client.unhandled_messages):
        times.append(measure_seconds(partial(buffer.request_feature, "definition", position=make_position(30, 10))))
    buffer.close()
    # The first request also waits for the text to be received.
    return max(times[1:], default=times[0])


def _time_preview_delta(session, line):
    request_delta = partial(session.client.execute_command, "spvls.showWgslDelta", session.buffer.uri, 0)
    result_id = request_delta()["resultId"]
    session.time_typo_and_fix("edit", line)
    session.record_time("The same, as a delta", partial(request_delta, result_id))


def _time_edit_during_preview(session, line):
    """Time an edit that arrives just after the preview has requested new WGSL."""
    session.time_typo_and_fix("edit", line)
    preview = session.client.start_request(
        "workspace/executeCommand", {"command": "spvls.showWgsl", "arguments": [session.buffer.uri]}
    )
    session.time_typo_and_fix("Edit while the preview updates", line)
    session.client.wait_for_result(preview)


def _build_requests(line, text, include_full_document):
    operand = {"position": make_position(line, text.rindex("%") + 1)}
    viewport = {"range": {"start": make_position(line, 0), "end": make_position(line + 60, 0)}}
    requests = {
        "Completion": ("completion", operand),
        "Signature help": ("signatureHelp", operand),
        "Definition": ("definition", operand),
        "Rename": ("rename", operand | {"newName": "%renamed"}),
        "Code actions": ("codeAction", viewport | {"context": {"diagnostics": []}}),
        "A screen of inlay hints": ("inlayHint", viewport),
        "A screen of semantic tokens": ("semanticTokens/range", viewport),
    }
    full_document_requests = {
        "All semantic tokens": ("semanticTokens/full", {}),
        "Outline": ("documentSymbol", {}),
        "Folding": ("foldingRange", {}),
        "Code lenses": ("codeLens", {}),
        "Formatting": ("formatting", {"options": {"tabSize": 2, "insertSpaces": True}}),
    }
    return requests | full_document_requests if include_full_document else requests
