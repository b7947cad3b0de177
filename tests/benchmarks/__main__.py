"""Times spvls beside `spirv-as | spirv-val`, and prints the tables of docs/performance.md.

Usage: python -m tests.benchmarks [SECTION...]
"""

import sys

from . import batches, commands, editing, features, hosts, scaling, workbench

SECTIONS = {
    "edits": editing.benchmark_edits,
    "features": features.benchmark_features,
    "commands": commands.benchmark_commands,
    "batches": batches.benchmark_batches,
    "workbench": workbench.benchmark_workbench,
    "hosts": hosts.benchmark_hosts,
    "scaling": scaling.benchmark_scaling,
}

for name in sys.argv[1:] or SECTIONS:
    SECTIONS[name]()
