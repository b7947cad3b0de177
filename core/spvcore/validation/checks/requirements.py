"""Checks that the module has the capability, extension or SPIR-V version that a feature requires."""

from ...grammar import Requirement
from ...support.diagnostics import Code, FixHint
from ...support.messages import format_list
from ..base_context import RuleAborted
from ..views import DiagnosticSite, RuleContext

MISSING_CAPABILITY = Code(
    "missing-capability",
    "An instruction or enumerant is used without a capability that enables it. Consumers read the OpCapability "
    "instructions to decide whether they support a module.",
)
MISSING_EXTENSION = Code(
    "missing-extension",
    "A feature is used without an OpExtension that provides it, and it is not core in the module's SPIR-V version. "
    "Consumers accept such a feature only when its extension is declared.",
)
WRONG_VERSION = Code(
    "wrong-version",
    "A feature does not exist in the module's SPIR-V version, or the target environment does not accept that "
    "version. A consumer implements only the features of the version in the module header.",
)


def require_capability(site: DiagnosticSite, context: RuleContext, description: str, *capabilities: str) -> None:
    """Fail unless one of `capabilities` is declared. Errors for the same capability share one cause."""
    if capabilities and not context.has_capability(*capabilities):
        message = f"{description} requires the capability {format_list(capabilities)}"
        # Shader implicitly declares Matrix, so one declaration fixes the errors for both.
        missing = "Shader" if {"Shader", "Matrix"} & {*capabilities} else capabilities[0]
        fix_hint = FixHint("capability", capabilities[0])
        context.report(site, MISSING_CAPABILITY, message, fix_hint=fix_hint, cause=(MISSING_CAPABILITY, missing))
        raise RuleAborted


def require_version(site: DiagnosticSite, context: RuleContext, description: str, requirement: Requirement) -> None:
    """Fail unless the module's SPIR-V version, or one of its extensions, satisfies `requirement`."""
    first_version, last_version = requirement.version, requirement.last_version
    extensions = requirement.extensions
    if last_version and context.version > last_version:
        message = (
            f"{description} was removed after SPIR-V {last_version}, but the module's version is {context.version}"
        )
        context.report(site, WRONG_VERSION, message, cause=(WRONG_VERSION, description))
    elif first_version and context.version >= first_version:
        return
    elif extensions and not context.has_extension(*extensions):
        alternative = f", or SPIR-V {first_version}" if first_version else ""
        message = f"{description} requires the extension {format_list(extensions)}{alternative}"
        fix_hint = FixHint("extension", extensions[0])
        context.report(site, MISSING_EXTENSION, message, fix_hint=fix_hint, cause=(MISSING_EXTENSION, extensions[0]))
    elif first_version and not extensions:
        message = f"{description} requires SPIR-V {first_version}, but the module's version is {context.version}"
        context.report(
            site,
            WRONG_VERSION,
            message,
            fix_hint=FixHint("version", str(first_version)),
            cause=(WRONG_VERSION, first_version),
        )
    else:
        return
    raise RuleAborted
