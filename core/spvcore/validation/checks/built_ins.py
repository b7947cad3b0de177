"""The BuiltIn decorations of a variable or struct, and the reporting of their errors."""

from collections.abc import Hashable, Iterable, Iterator

from ...model import DecorationInfo, DecorationSet, Type
from ...support.diagnostics import Code
from ..formatting import format_type
from ..views import DiagnosticSite, EntryPointView, IdView, OperandView, RuleContext
from .built_in_table import BUILT_INS

BUILT_IN_TYPE = Code(
    "built-in-type",
    "A variable or member decorated BuiltIn does not have the type that Vulkan specifies for it. The implementation "
    "reads or writes the built-in with that type.",
)
BUILT_IN_STORAGE = Code(
    "built-in-storage",
    "A built-in has the wrong storage class for its execution model, such as Output where it must be Input. The "
    "storage class determines whether the shader or the implementation supplies the value.",
)
BUILT_IN_DECLARATION = Code(
    "built-in-declaration",
    "BuiltIn decorates a kind of target that Vulkan does not allow for that built-in, or a required decoration such "
    "as Patch or PerPrimitiveEXT is missing. Vulkan defines each built-in only in the declared form.",
)


class BuiltInDeclaration:
    """A BuiltIn decoration that has an entry in BUILT_INS, and the variable or struct type that it decorates."""

    def __init__(self, decoration: DecorationInfo, target: IdView) -> None:
        self.decoration = decoration
        self.target = target
        self.name: str = decoration.value
        self.spec = BUILT_INS[self.name]
        self.is_member = decoration.member is not None

    @property
    def type(self) -> Type:
        member = self.decoration.member
        return self.target.type.pointee if member is None else self.target.declared_type.members[member]

    @property
    def site(self) -> OperandView:
        """The operand that names the built-in's type."""
        member = self.decoration.member
        definition = self.target.definition
        return definition.result_type if member is None else definition.operands[member]

    def report(
        self,
        site: DiagnosticSite,
        code: Code,
        message: str,
        vuid: int,
        related: Iterable[tuple[DiagnosticSite, str]] = (),
        cause: Hashable = None,
    ) -> None:
        """Report an error at `site`, with the decoration as a related location."""
        if site is not self.decoration:
            related = [(self.decoration, f"BuiltIn {self.name} is applied here"), *related]
        full_vuid = f"{self.name}-{self.name}-{vuid:05}" if vuid else None
        self.target.context.report(site, code, message, related=related, vuid=full_vuid, cause=cause)

    def report_type_mismatch(
        self, expected: str, vuid: int, related: Iterable[tuple[DiagnosticSite, str]] = ()
    ) -> None:
        subject = f"member {self.decoration.member} of {self.target}" if self.is_member else self.target
        message = f"The built-in {self.name} must be {expected}, but {subject} has type {format_type(self.type)}"
        self.report(self.site, BUILT_IN_TYPE, message, vuid, related)


def iter_built_in_decorations(decorations: DecorationSet) -> Iterator[DecorationInfo]:
    return (decoration for decoration in decorations if decoration.name == "BuiltIn")


def get_variable_built_ins(variable: IdView) -> list[BuiltInDeclaration]:
    if not variable.has_decoration("BuiltIn"):
        return []
    return [
        BuiltInDeclaration(decoration, variable)
        for decoration in iter_built_in_decorations(variable.decorations)
        if decoration.member is None and decoration.value in BUILT_INS
    ]


def get_member_built_ins(struct: Type, context: RuleContext) -> list[BuiltInDeclaration]:
    if not struct.is_struct:
        return []
    return [
        BuiltInDeclaration(decoration, context.get_id(struct))
        for decoration in iter_built_in_decorations(struct.decorations)
        if decoration.value in BUILT_INS and decoration.member in range(len(struct.members))
    ]


BUILT_IN_STAGE = Code(
    "built-in-stage",
    "An entry point uses a built-in that does not exist in its execution model, or lacks the execution mode or "
    "capability that the built-in requires. The built-in has no defined value there.",
)


def iter_use_notes(entry: EntryPointView, used_id: IdView) -> Iterator[tuple[DiagnosticSite, str]]:
    """Yield notes for the first use of `used_id` in `entry`, and for `entry`. Slow: call it only on failure."""
    for use in used_id.uses:
        if any(other.inst.raw is entry.inst.raw for other in use.inst.entry_points):
            yield use, f"{used_id} is used here"
            break
    yield entry.model_operand, "the entry point is declared here"
