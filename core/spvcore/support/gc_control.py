"""Pauses the garbage collector: a module's millions of objects live until a call ends, so collections free nothing."""

import gc
from collections.abc import Callable
from functools import wraps


# A context manager's decorator form would import `inspect`, which slows the start of every command.
def pause_gc[**Parameters, Result](function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    @wraps(function)
    def call_function(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Result:
        was_enabled = gc.isenabled()
        gc.disable()
        try:
            return function(*arguments, **keywords)
        finally:
            if was_enabled:
                gc.enable()

    return call_function
