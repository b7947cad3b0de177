"""The command line. Each command is a module with a `run_command` function, which returns the exit status."""

import gc
import sys

from ..stdio import discard_unwritable_output, reserve_closed_descriptors
from .exit_status import EXIT_BROKEN_PIPE, EXIT_INTERRUPTED
lazy from .dispatch import dispatch_command


def main(argv: list[str] | None = None) -> int:
    # Imported modules and the SPIR-V module's objects live until exit, so garbage collection would free nothing.
    gc.disable()
    reserve_closed_descriptors()
    try:
        return dispatch_command(sys.argv[1:] if argv is None else argv)
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED
    except BrokenPipeError:
        return EXIT_BROKEN_PIPE
    finally:
        discard_unwritable_output()
        gc.freeze()
