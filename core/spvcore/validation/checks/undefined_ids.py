"""The code for undefined ids, which deduplication, suggestions and completion also recognize."""

from ...support.diagnostics import Code

UNDEFINED_ID = Code(
    "undefined-id",
    "An id is used, but no instruction has it as its result. Every id must be defined exactly once in the module.",
)
