"""Access chains, and the two walks over them: through the indexed type, and back to the root pointer.

A pointer is *derived* from its *base pointer* by an access chain or a copy. The *root pointer* is the first one that
is not derived: usually a variable or a function parameter.

The walks are generic over operands, so that they serve both `Symbol`s and the validator's dependency-recording views.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from ..grammar import Op
from .nodes import NO_TYPE, Instruction, Symbol, Type

TYPED_ACCESS_CHAIN_OPS = frozenset(
    {Op.AccessChain, Op.InBoundsAccessChain, Op.PtrAccessChain, Op.InBoundsPtrAccessChain}
)
UNTYPED_ACCESS_CHAIN_OPS = frozenset(
    {Op.UntypedAccessChainKHR, Op.UntypedInBoundsAccessChainKHR}
    | {Op.UntypedPtrAccessChainKHR, Op.UntypedInBoundsPtrAccessChainKHR}
)
"""Access chains with a Base Type operand before Base."""
PTR_ACCESS_CHAIN_OPS = frozenset(
    {Op.PtrAccessChain, Op.InBoundsPtrAccessChain, Op.UntypedPtrAccessChainKHR, Op.UntypedInBoundsPtrAccessChainKHR}
)
"""Access chains with an Element operand between Base and Indexes."""
ACCESS_CHAIN_OPS = TYPED_ACCESS_CHAIN_OPS | UNTYPED_ACCESS_CHAIN_OPS
COPY_OPS = frozenset({Op.CopyObject, Op.ExpectKHR})
"""Instructions whose result equals their first operand."""


class IndexStep[Index](NamedTuple):
    """One index of an access chain, OpCompositeExtract or OpCompositeInsert."""

    composite: Type
    """The type that is indexed."""
    operand: Index
    value: int | None
    """The value of `operand`, if it is known."""
    constituent: Type
    """The type that is selected, or NO_TYPE if the index is invalid."""


def get_base_position(op: str) -> int:
    """Return the position of the base pointer among the operands of the access chain or copy `op`."""
    return 1 if op in UNTYPED_ACCESS_CHAIN_OPS else 0


def get_indexes_position(op: str) -> int:
    """Return the position of the first of Indexes among the operands of the access chain `op`."""
    return get_base_position(op) + (2 if op in PTR_ACCESS_CHAIN_OPS else 1)


def get_constituent_type(composite: Type, index: int | None) -> Type:
    """Return the type that `index` selects, or NO_TYPE if `composite` is not a composite or has no such member.

    Only a structure needs a known `index`, and only a structure's is checked against its bounds.
    """
    if composite.is_struct:
        return composite.members[index] if index is not None and 0 <= index < len(composite.members) else NO_TYPE
    if composite.is_array or composite.scalar is not composite or composite.op == Op.TypeNodePayloadArrayAMDX:
        return composite.element
    return NO_TYPE


def iter_index_steps[Index](
    composite: Type, indexes: Iterable[Index], get_value: Callable[[Index], int | None]
) -> Iterator[IndexStep[Index]]:
    """Walk `indexes` into `composite`. The walk ends after the first step whose `constituent` is NO_TYPE."""
    for operand in indexes:
        value = get_value(operand)
        constituent = get_constituent_type(composite, value)
        yield IndexStep(composite, operand, value, constituent)
        if not constituent:
            return
        composite = constituent


def iter_access_chain_steps(chain: Instruction) -> Iterator[IndexStep[Symbol]]:
    """Walk the Indexes of the well-formed access chain `chain`. A specialization constant has its default value."""
    operands: Sequence[Symbol] = chain.operands
    composite = operands[0].declared_type if chain.op in UNTYPED_ACCESS_CHAIN_OPS else operands[0].type.pointee
    return iter_index_steps(composite, operands[get_indexes_position(chain.op) :], lambda index: index.info.value)


def iter_base_pointers[Pointer](
    pointer: Pointer,
    get_base: Callable[[Pointer], Pointer | None],
    get_key: Callable[[Pointer], Hashable] = lambda pointer: pointer,
) -> Iterator[Pointer]:
    """Yield `pointer`, then each base pointer up to the root, for which `get_base` returns None.

    An invalid module can derive a pointer from itself, so the walk also ends where `get_key` repeats. `get_key` is
    called only on derived pointers.
    """
    visited: set[Hashable] = set()
    yield pointer
    while (base := get_base(pointer)) is not None and (key := get_key(pointer)) not in visited:
        visited.add(key)
        pointer = base
        yield pointer


def get_base_symbol(pointer: Symbol) -> Symbol | None:
    """Return the base pointer of `pointer`, or None if it is not derived by a well-formed instruction."""
    definition = pointer.definition
    if definition is None or definition.template.is_malformed:
        return None
    if definition.op not in ACCESS_CHAIN_OPS and definition.op not in COPY_OPS:
        return None
    return definition.get_symbol(definition.template.operands[get_base_position(definition.op)])


def find_root_pointer(pointer: Symbol) -> Symbol:
    *_, root = iter_base_pointers(pointer, get_base_symbol)
    return root
