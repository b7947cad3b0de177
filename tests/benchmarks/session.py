"""Times edits of one document through the language server protocol."""

import random
from collections import defaultdict
from functools import partial
from statistics import median

from .timing import measure_seconds

ITERATION_COUNT = 7


def make_position(line, character):
    return {"line": line, "character": character}


class BenchmarkSession:
    """An open document and its timings. It sends edits itself, as the test client's text tracking is too slow."""

    def __init__(self, client, text, uri="untitled:Untitled-1"):
        self.client = client
        self.lines = text.split("\n")
        self.times = defaultdict(list)
        self.rng = random.Random(0)
        self.record_time("Open, until checked", partial(self._open_document, text, uri))

    def _open_document(self, text, uri):
        self.buffer = self.client.open_document(text, uri, uri.partition(".")[2] or "spvasm")
        assert self.buffer.wait_for_errors() == []

    def record_time(self, row, function):
        self.times[row].append(measure_seconds(function))

    def choose_line(self, text):
        return self.rng.choice([index for index, line in enumerate(self.lines) if text in line])

    def send_change(self, start, end, text):
        self.buffer.version += 1
        document = {"uri": self.buffer.uri, "version": self.buffer.version}
        change = {"range": {"start": start, "end": end}, "text": text}
        self.client.send_notification("textDocument/didChange", {"textDocument": document, "contentChanges": [change]})

    def edit_and_wait(self, start, end, text, expect_error):
        self.send_change(start, end, text)
        while self.has_error() != expect_error:
            pass

    def has_error(self):
        return bool(self.buffer.wait_for_errors())

    def time_typo_and_fix(self, row, line):
        """Time an edit that replaces the last operand on `line` with an undefined id, and the edit that reverts it."""
        self.time_edit_and_revert(row, line, self.lines[line].split()[-1], "%typo")

    def time_insertion(self, row, line, text, expect_error=False):
        """Time the insertion of the instruction `text` before `line`, and its removal."""
        self.time_edit_and_revert(row, line, self.lines[line], f"{text} {self.lines[line]}", expect_error)

    def time_edit_and_revert(self, row, line, old_text, new_text, expect_error=True):
        """Time an edit that replaces `old_text` on `line`, and the edit that reverts it."""
        column = self.lines[line].rindex(old_text)
        start = make_position(line, column)
        old_end = make_position(line, column + len(old_text))
        new_end = make_position(line, column + len(new_text))
        self.record_time(row, partial(self.edit_and_wait, start, old_end, new_text, expect_error))
        self.record_time(row, partial(self.edit_and_wait, start, new_end, old_text, expect_error=False))

    def get_medians(self):
        return {row: median(times) for row, times in self.times.items()}
