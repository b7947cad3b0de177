"""A small editor for tests: it drives a real `python -m spvls`, and keeps its own copy of each text."""

import json
import queue
import re
import subprocess
import sys
import threading

TIMEOUT_SECONDS = 60
FULL_RANGE = {"start": {"line": 0, "character": 0}, "end": {"line": 9999, "character": 0}}
CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class ResponseError(Exception):
    def __init__(self, error):
        super().__init__(error["message"])
        self.code = error["code"]


class LspClient:
    def __init__(self, command=(sys.executable, "-m", "spvls")):
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.message_queue = queue.SimpleQueue()
        self.unhandled_messages = []
        """Messages from the server that nobody has waited for yet."""
        self.canned_responses = {}
        """What to answer to the server's requests, by method."""
        self.error_responses = {}
        """The error message with which to reject the server's requests, by method."""
        self.encoding = "utf-16"
        self.last_id = 0
        threading.Thread(target=self._read_messages, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def _read_messages(self):
        while header := self.process.stdout.readline():
            length = int(re.fullmatch(rb"Content-Length: (\d+)\r\n", header)[1])
            self.process.stdout.readline()
            self.message_queue.put(json.loads(self.process.stdout.read(length)))
        self.message_queue.put(None)

    def initialize(self, encoding="utf-16", capabilities=None, **params):
        self.encoding = encoding
        capabilities = {"general": {"positionEncodings": [encoding]}} | (capabilities or {})
        self.capabilities = self.send_request("initialize", {"capabilities": capabilities} | params)["capabilities"]
        self.send_notification("initialized", {})
        return self

    def send_bytes(self, body):
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def send_message(self, **message):
        self.send_bytes(json.dumps({"jsonrpc": "2.0"} | message).encode())

    def send_notification(self, method, params):
        self.send_message(method=method, params=params)

    def wait_for_message(self, predicate):
        for index, message in enumerate(self.unhandled_messages):
            if predicate(message):
                return self.unhandled_messages.pop(index)
        while True:
            message = self.message_queue.get(timeout=TIMEOUT_SECONDS)
            assert message is not None, "the server exited"
            if "method" in message and "id" in message:
                self.respond(message)
            if predicate(message):
                return message
            self.unhandled_messages.append(message)

    def respond(self, request):
        if reason := self.error_responses.get(request["method"]):
            self.send_message(id=request["id"], error={"code": -32603, "message": reason})
        else:
            self.send_message(id=request["id"], result=self.canned_responses.get(request["method"]))

    def wait_for_method(self, method):
        return self.wait_for_message(lambda message: message.get("method") == method).get("params")

    def start_request(self, method, params):
        self.last_id += 1
        self.send_message(id=self.last_id, method=method, params=params)
        return self.last_id

    def wait_for_result(self, request_id):
        response = self.wait_for_message(lambda message: "method" not in message and message["id"] == request_id)
        if "error" in response:
            raise ResponseError(response["error"])
        return response["result"]

    def send_request(self, method, params):
        return self.wait_for_result(self.start_request(method, params))

    def execute_command(self, name, *arguments):
        return self.send_request("workspace/executeCommand", {"command": name, "arguments": list(arguments)})

    def open_document(self, text, uri="untitled:Untitled-1", language_id="spvasm"):
        return ClientDocument(self, uri, text, language_id)


class ClientDocument:
    """Offsets are indexes into `text`."""

    def __init__(self, editor, uri, text, language_id):
        self.editor, self.uri, self.text, self.version = editor, uri, text, 1
        document = {"uri": uri, "languageId": language_id, "version": 1, "text": text}
        editor.send_notification("textDocument/didOpen", {"textDocument": document})

    def get_position(self, offset):
        codec, size = CODECS[self.editor.encoding]
        lines = re.split(r"\r\n|\r|\n", self.text[:offset])
        return {"line": len(lines) - 1, "character": len(lines[-1].encode(codec)) // size}

    def get_offset(self, position):
        codec, size = CODECS[self.editor.encoding]
        starts = [0, *(match.end() for match in re.finditer(r"\r\n|\r|\n", self.text)), len(self.text)]
        start = starts[min(position["line"], len(starts) - 1)]
        line = re.match(r"[^\r\n]*", self.text[start:])[0]
        return start + len(line.encode(codec)[: position["character"] * size].decode(codec))

    def find_cursor(self, marked):
        """The position of the `|` in a piece of the text, such as "OpIAdd %i|32"."""
        return self.get_position(self.text.index(marked.replace("|", "", 1)) + marked.index("|"))

    def get_text(self, span):
        return self.text[self.get_offset(span["start"]) : self.get_offset(span["end"])]

    def send_changes(self, *edits):
        """Sends (start, end, new text) edits in one notification, each on the result of the one before."""
        changes = []
        for start, end, new in edits:
            changes.append({"range": {"start": self.get_position(start), "end": self.get_position(end)}, "text": new})
            self.text = self.text[:start] + new + self.text[end:]
        self.version += 1
        document = {"uri": self.uri, "version": self.version}
        self.editor.send_notification("textDocument/didChange", {"textDocument": document, "contentChanges": changes})

    def replace_text(self, old, new):
        start = self.text.index(old)
        self.send_changes((start, start + len(old), new))

    def apply_edits(self, text_edits):
        spans = [
            (self.get_offset(e["range"]["start"]), self.get_offset(e["range"]["end"]), e["newText"]) for e in text_edits
        ]
        self.send_changes(*sorted(spans, key=lambda span: span[:2])[::-1])

    def request_feature(self, feature, **params):
        return self.editor.send_request(f"textDocument/{feature}", {"textDocument": {"uri": self.uri}} | params)

    def wait_for_diagnostics(self):
        """The next that are published for the current version."""

        def is_current(message):
            published = message.get("method") == "textDocument/publishDiagnostics" and message["params"]
            return published and (published["uri"], published.get("version")) == (self.uri, self.version)

        return self.editor.wait_for_message(is_current)["params"]["diagnostics"]

    def wait_for_errors(self):
        return [diagnostic for diagnostic in self.wait_for_diagnostics() if diagnostic["severity"] == 1]

    def close(self):
        self.editor.send_notification("textDocument/didClose", {"textDocument": {"uri": self.uri}})
