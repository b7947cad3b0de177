"""Predicates on the descriptor types and heap variables of SPV_EXT_descriptor_heap."""

from ...grammar import Op
from ...grammar.names import BuiltIn, Decoration
from ...model import Type
from ..views import IdView

DESCRIPTOR_OPS = (Op.TypeSampler, Op.TypeImage, Op.TypeBufferEXT, Op.TypeAccelerationStructureKHR, Op.TypeTensorARM)


def contains_descriptors(type: Type) -> bool:
    return any(map(type.contains_type, DESCRIPTOR_OPS))


def is_heap(variable: IdView) -> bool:
    return variable.decorations.get_value(Decoration.BuiltIn) in (BuiltIn.SamplerHeapEXT, BuiltIn.ResourceHeapEXT)
