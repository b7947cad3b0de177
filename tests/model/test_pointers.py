"""The walks over access chains."""

import pytest

from spvcore import Analysis
from spvcore.model.pointers import find_root_pointer, iter_access_chain_steps

MODULE = """
          %u32 = OpTypeInt 32 0
          %one = OpConstant %u32 1
         %nine = OpConstant %u32 9
        %array = OpTypeRuntimeArray %u32
         %Data = OpTypeStruct %u32 %array
     %ptr_Data = OpTypePointer StorageBuffer %Data
      %ptr_u32 = OpTypePointer StorageBuffer %u32
  %ptr_untyped = OpTypeUntypedPointerKHR StorageBuffer
         %data = OpVariable %ptr_Data StorageBuffer
         %copy = OpCopyObject %ptr_Data %data
        %typed = OpAccessChain %ptr_u32 %copy %one %nine
 %with_element = OpPtrAccessChain %ptr_u32 %data %nine %one %nine
      %untyped = OpUntypedAccessChainKHR %ptr_untyped %Data %data %one %nine
    %no_member = OpAccessChain %ptr_u32 %data %nine %one
        %cycle = OpCopyObject %ptr_Data %cycle
"""


@pytest.fixture(scope="module")
def symbols():
    return Analysis(MODULE).module.run_pending_updates().symbols


def get_steps(pointer):
    steps = iter_access_chain_steps(pointer.definition)
    return [(step.composite.name, step.value, step.constituent.name) for step in steps]


@pytest.mark.parametrize("name", ["%typed", "%with_element", "%untyped"])
def test_access_chain_has_its_steps_and_root(symbols, name):
    assert get_steps(symbols[name]) == [("%Data", 1, "%array"), ("%array", 9, "%u32")]
    assert find_root_pointer(symbols[name]) is symbols["%data"]


def test_type_walk_ends_at_an_invalid_index(symbols):
    [step] = iter_access_chain_steps(symbols["%no_member"].definition)
    assert not step.constituent


def test_root_walk_ends_on_a_cycle(symbols):
    assert find_root_pointer(symbols["%cycle"]) is symbols["%cycle"]
