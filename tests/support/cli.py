"""Constants for tests that run the command line in a subprocess."""

import shlex
import sys

from tests.support.fixtures import SQUARES

COMMAND = [sys.executable, "-m", "spvls"]
SHELL_FUNCTION = f'spvls() {{ {shlex.join(COMMAND)} "$@"; }}'
TIMEOUT_SECONDS = 60
BROKEN = SQUARES.replace("%index %index", "%index %idnex")
