"""Vulkan's requirements on a built-in that depend on the entry point that uses it."""

from ....grammar import Op
from ....support.diagnostics import Code, FixHint
from ....support.messages import format_list, pluralize
from ...base_context import RuleAborted
from ...checks.built_in_table import PER_PRIMITIVE_VUIDS, REQUIRED_CAPABILITIES, REQUIRED_MODES
from ...checks.built_ins import (
    BUILT_IN_DECLARATION,
    BUILT_IN_STAGE,
    BUILT_IN_STORAGE,
    BUILT_IN_TYPE,
    BuiltInDeclaration,
    get_member_built_ins,
    get_variable_built_ins,
    iter_use_notes,
)
from ...registry import rule
from ...views import DiagnosticSite, EntryPointView, IdView, InstructionView, RuleContext


class _BuiltInUse:
    """A built-in, the variable that contains it, and an entry point that uses that variable."""

    def __init__(self, built_in: BuiltInDeclaration, variable: InstructionView, entry: EntryPointView) -> None:
        self.built_in = built_in
        self.variable = variable
        self.entry = entry

    @property
    def related(self) -> list[tuple[DiagnosticSite, str]]:
        return list(iter_use_notes(self.entry, self.variable.result))

    def fail(self, site: DiagnosticSite, code: Code, predicate: str, vuid: int) -> None:
        # An error in a block usually affects all its members, so they share one cause.
        cause = code, self.variable.raw
        related = [*self.related, (self.built_in.target, f"{self.built_in.target} is declared here")]
        self.built_in.report(site, code, f"The built-in {self.built_in.name} {predicate}", vuid, related, cause)
        raise RuleAborted


def _get_built_ins(variable: IdView, context: RuleContext) -> list[BuiltInDeclaration]:
    """Return the built-ins on `variable` and on the members of its block."""
    return get_variable_built_ins(variable) + get_member_built_ins(variable.type.pointee.innermost, context)


def _find_entry_points(variable: IdView, built_in: BuiltInDeclaration, context: RuleContext) -> list[EntryPointView]:
    """Return the entry points for which `built_in` is checked: those that use `variable`.

    If a MeshEXT entry point uses a per-primitive built-in, every MeshEXT entry point that lists it is checked too.
    """
    users = variable.entry_points
    if built_in.name not in PER_PRIMITIVE_VUIDS or not any(entry.model == "MeshEXT" for entry in users):
        return users
    user_instructions = {entry.inst.raw for entry in users}
    for entry in context.entry_points:
        is_candidate = entry.model == "MeshEXT" and entry.inst.raw not in user_instructions
        if is_candidate and any(operand.symbol is variable.symbol for operand in entry.interface):
            users.append(entry)
    return users


@rule(Op.Variable)
def check_built_in_uses(inst: InstructionView, context: RuleContext) -> None:
    """Each built-in must be valid for the execution model, modes and capabilities of the entry points that use it."""
    if not context.env.is_vulkan or inst.operands[0].value not in ("Input", "Output"):
        return
    for built_in in _get_built_ins(inst.result, context):
        for entry in _find_entry_points(inst.result, built_in, context):
            with context.isolate_failure():
                use = _BuiltInUse(built_in, inst, entry)
                _check_execution_model(use)
                _check_modes_and_capabilities(use, context)
                if entry.model == "MeshEXT" and built_in.name in PER_PRIMITIVE_VUIDS:
                    _check_per_primitive(use, context)
                elif built_in.spec.arrayed_stages:
                    _check_type(use)


def _check_execution_model(use: _BuiltInUse) -> None:
    spec = use.built_in.spec
    entry = use.entry
    storage = use.variable.operands[0]
    if entry.model not in spec.inputs | spec.outputs:
        models = format_list(sorted(spec.inputs | spec.outputs))
        predicate = f"requires the execution model {models}, but {entry} uses it"
        use.fail(use.built_in.decoration, BUILT_IN_STAGE, predicate, spec.vuids.stage)
    if storage.value == "Input":
        stages, opposite_storage, vuid = spec.inputs, "Output", spec.vuids.input
    else:
        stages, opposite_storage, vuid = spec.outputs, "Input", spec.vuids.output
    if not stages:
        raise RuleAborted  # No stage allows this storage class, so the error is reported at the declaration.
    if entry.model not in stages:
        predicate = f"must have the storage class {opposite_storage}, not {storage}, in {entry}"
        use.fail(storage, BUILT_IN_STORAGE, predicate, vuid)


def _check_modes_and_capabilities(use: _BuiltInUse, context: RuleContext) -> None:
    name, decoration = use.built_in.name, use.built_in.decoration
    entry = use.entry
    if name in REQUIRED_MODES:
        mode, mode_vuid = REQUIRED_MODES[name]
        if mode not in entry.modes:
            use.fail(decoration, BUILT_IN_STAGE, f"requires the execution mode {mode} on {entry}", mode_vuid)
    if (name, entry.model) in REQUIRED_CAPABILITIES:
        capabilities, vuid = REQUIRED_CAPABILITIES[name, entry.model]
        if not context.has_capability(*capabilities):
            message = f"The built-in {name} requires the capability {format_list(capabilities)} in {entry}"
            fix_hint = FixHint("capability", capabilities[0])
            context.report(
                decoration, BUILT_IN_STAGE, message, related=use.related, vuid=f"{name}-{vuid}", fix_hint=fix_hint
            )


def _check_type(use: _BuiltInUse) -> None:
    built_in = use.built_in
    constraint = built_in.spec.constraint
    type = built_in.type
    may_be_array = use.entry.model in built_in.spec.arrayed_stages and not built_in.is_member
    if constraint.matches(type) or (may_be_array and type.op == Op.TypeArray and constraint.matches(type.element)):
        return
    expected = f"{constraint.description}, or an array of that type" if may_be_array else constraint.description
    built_in.report_type_mismatch(expected, built_in.spec.vuids.type, use.related)


def _check_per_primitive(use: _BuiltInUse, context: RuleContext) -> None:
    """A per-primitive mesh output must have as many elements as OutputPrimitivesEXT specifies."""
    built_in = use.built_in
    array_type = use.variable.type.pointee if built_in.spec.arrayed_stages else built_in.type
    vuids = PER_PRIMITIVE_VUIDS[built_in.name]
    target = built_in.target
    if built_in.spec.arrayed_stages:
        _check_per_primitive_type(use, vuids.type)
    if vuids.decoration and not any(decoration.name == "PerPrimitiveEXT" for decoration in target.decorations):
        predicate = f"must be decorated PerPrimitiveEXT in {use.entry}"
        use.fail(built_in.decoration, BUILT_IN_DECLARATION, predicate, vuids.decoration)
    mode = use.entry.modes.get("OutputPrimitivesEXT")
    primitive_count = mode.operands[2].value if mode else None
    # Only the Primitive*IndicesEXT arrays may have a specialization constant as their length.
    length = array_type.count if array_type.is_array else None
    if primitive_count and length != primitive_count and (length or built_in.spec.arrayed_stages):
        actual = f"it has {length}" if length else "it has no constant length"
        predicate = f"must have {pluralize(primitive_count, 'element')} to match OutputPrimitivesEXT, but {actual}"
        vuid = vuids.block_size if built_in.is_member and vuids.block_size else vuids.array_size
        use.fail(use.variable.result_type, BUILT_IN_TYPE, predicate, vuid)
    if built_in.name == "CullPrimitiveEXT":
        _check_uniqueness(use, context)


def _check_per_primitive_type(use: _BuiltInUse, vuid: int) -> None:
    """The built-in must be an array, or a member of a Block."""
    built_in = use.built_in
    constraint = built_in.spec.constraint
    type = built_in.type
    if type.op == Op.TypeArray and constraint.matches(type.element):
        return
    if not (built_in.is_member and constraint.matches(type)):
        expected = (
            constraint.description
            if built_in.is_member
            else f"an array with {constraint.description} for each primitive"
        )
        built_in.report_type_mismatch(expected, vuid, use.related)
        raise RuleAborted
    if not built_in.target.decorations.has("Block"):
        predicate = f"is a member of {built_in.target}, which must be decorated Block"
        use.fail(built_in.decoration, BUILT_IN_DECLARATION, predicate, vuid)


def _check_uniqueness(use: _BuiltInUse, context: RuleContext) -> None:
    """Only one variable of the entry point's interface may contain the built-in."""
    variables = [
        variable
        for variable in use.entry.interface
        if any(other.name == use.built_in.name for other in _get_built_ins(variable, context))
    ]
    # The error is reported at the later of two variables, unless that one is unused and therefore never checked.
    unused_variables = [variable for variable in variables[1:] if not variable.entry_points]
    for other in variables[:1] + unused_variables:
        if other.symbol is not use.variable.result.symbol:
            predicate = f"must appear only once in {use.entry}, but {other} also contains it"
            use.fail(use.built_in.decoration, BUILT_IN_DECLARATION, predicate, 10591)
