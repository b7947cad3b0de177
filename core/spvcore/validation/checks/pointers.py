"""Queries on pointers, variables and access chains, through the dependency-recording views."""

from collections.abc import Iterator
from operator import attrgetter

from ...grammar import Op
from ...grammar.names import AddressingModel, Decoration, StorageClass
from ...model import NO_TYPE, VARIABLE_OPS, Type, pointers
from ...model.pointers import ACCESS_CHAIN_OPS, UNTYPED_ACCESS_CHAIN_OPS
from ...support.graphs import compute_postorder
from ..base_context import RuleAborted
from ..views import IdView, InstructionView, OperandView, RuleContext


def is_untyped(pointer: Type) -> bool:
    return pointer.op == Op.TypeUntypedPointerKHR


def is_logical(type: Type) -> bool:
    """Return whether `type` is a logical pointer, assuming that `has_logical_pointers` is true."""
    return type.is_pointer and type.storage_class != StorageClass.PhysicalStorageBuffer


def has_logical_pointers(context: RuleContext) -> bool:
    return context.addressing_model in (AddressingModel.Logical, AddressingModel.PhysicalStorageBuffer64)


def has_nested_block(type: Type, *names: str) -> bool:
    """Return whether `type`, or a structure nested in it, has a decoration in `names`. spirv-val accepts either."""
    structs = compute_postorder(type, lambda parent: parent.members)
    return any(struct.decorations.has(name) for struct in structs for name in names)


def is_block_array(type: Type) -> bool:
    return type.is_array and type.element.is_block


def has_built_in_members(type: Type) -> bool:
    return type.decorations.has_member_decoration(Decoration.BuiltIn)


def strip_array(type: Type) -> Type:
    """Return the element type of an array, or else `type` itself."""
    return type.element if type.is_array else type


def get_nested_types(type: Type) -> list[Type]:
    """Return the array elements and structure members of `type` at any depth in postorder, ending with `type`."""
    return compute_postorder(type, lambda parent: (parent.element,) if parent.is_array else parent.members)


def get_storage_class(variable: InstructionView) -> str:
    """Return the Storage Class operand of `variable`. Abort the rule if the Result Type has a different one."""
    storage_class: str = variable.operands[0].value
    if variable.type.storage_class != storage_class:
        raise RuleAborted
    return storage_class


def get_data_type(variable: InstructionView) -> Type:
    """Return the type that `variable` stores, or NO_TYPE for an untyped variable without a Data Type operand."""
    if variable.op == Op.Variable:
        return variable.type.pointee
    data_type = variable.get_operand("Data Type")
    return data_type.declared_type if data_type and data_type.is_type else NO_TYPE


def get_pointee_type(pointer: IdView) -> Type:
    """Return the pointee type of `pointer`, or the Data Type if it is an untyped variable."""
    return get_data_type(pointer.definition) if pointer.op == Op.UntypedVariableKHR else pointer.type.pointee


def get_base_pointer(chain: InstructionView) -> OperandView:
    """Return the Base of an access chain, or the Operand of a copy."""
    return chain.operands[pointers.get_base_position(chain.op)]


def get_indexes(chain: InstructionView) -> list[OperandView]:
    return chain.operands[pointers.get_indexes_position(chain.op) :]


def get_indexed_type(chain: InstructionView) -> Type:
    """Return the type that the first of the Indexes of `chain` selects from."""
    if chain.op in UNTYPED_ACCESS_CHAIN_OPS:
        return chain.operands[0].declared_type
    return get_base_pointer(chain).type.pointee


def iter_base_pointers(pointer: IdView) -> Iterator[IdView]:
    """Yield `pointer`, then each base pointer up to the root."""
    return pointers.iter_base_pointers(pointer, _find_base_pointer, attrgetter("symbol"))


def _find_base_pointer(pointer: IdView) -> IdView | None:
    # spirv-val does not trace a pointer through OpExpectKHR, so this is narrower than `pointers.COPY_OPS`.
    is_derived = pointer.op in ACCESS_CHAIN_OPS or pointer.op == Op.CopyObject
    return get_base_pointer(pointer.definition) if is_derived else None


def find_root_variable(pointer: IdView) -> IdView | None:
    *_, root = iter_base_pointers(pointer)
    return root if root.op in VARIABLE_OPS else None
