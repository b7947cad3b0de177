"""The incremental SPIR-V validator.

A *rule* is a function that checks one instruction, or the whole module, through the proxies of `views`. `rules/` holds
them, `checks/` holds what several of them share, and `Validator` reruns those that an edit invalidates.
`postprocessing/` reduces their diagnostics to one for each mistake.
"""

from .rule_cache import SharedRuleCache, active_cache
from .validator import Validator

__all__ = ["SharedRuleCache", "Validator", "active_cache"]
