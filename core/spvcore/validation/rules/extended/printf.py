"""The signature of NonSemantic.DebugPrintf."""

from ...checks.debug_operands import STRING
from ...constraints import VOID, register_signature

register_signature("DebugPrintf", VOID, STRING, extended="NonSemantic.DebugPrintf")
