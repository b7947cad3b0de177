import textwrap

import pytest

import spvcore
from spvcore import Position, ide
from tests.support.programs import run_spirv_val
from tests.support.refactorings import apply_edits, list_edits, list_offers, open_document

PREAMBLE = """\
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint Fragment %main "main" %in %out %other
OpExecutionMode %main OriginUpperLeft
{annotations}OpDecorate %in Flat
OpDecorate %in Location 0
OpDecorate %out Location 0
OpDecorate %other Location 1
%void = OpTypeVoid
%bool = OpTypeBool
%int = OpTypeInt 32 1
%fn = OpTypeFunction %void
%ptr_in = OpTypePointer Input %int
%ptr_out = OpTypePointer Output %int
%ptr_local = OpTypePointer Function %int
%one = OpConstant %int 1
%two = OpConstant %int 2
%true = OpConstantTrue %bool
%in = OpVariable %ptr_in Input
%out = OpVariable %ptr_out Output
%other = OpVariable %ptr_out Output
{declarations}%main = OpFunction %void None %fn
%entry = OpLabel
"""


class Shader:
    """A fragment shader around `body`."""

    def __init__(self, body, annotations="", declarations=""):
        self.text = PREAMBLE.format(annotations=annotations, declarations=declarations)
        self.text += textwrap.dedent(body).strip() + "\nOpFunctionEnd\n"

    def find_position(self, marker):
        before = self.text[: self.text.rindex(marker)]
        return Position(before.count("\n"), len(before.rpartition("\n")[2]))

    def get_titles(self, marker="OpCapability"):
        document = open_document(self.text)
        offers = [offer.title for _, offer in list_offers(document, self.find_position(marker))]
        return offers + [action.title for action in ide.SOURCE_ACTIONS if action.is_available(document)]

    def apply_action(self, title, marker="OpCapability"):
        """Apply the action `title` at the last occurrence of `marker`, and check that the result is valid."""
        assert title in self.get_titles(marker)
        document, position = open_document(self.text), self.find_position(marker)
        edits = [edit for action in ide.SOURCE_ACTIONS if action.title == title for edit in action.iter_edits(document)]
        for refactoring, offer in list_offers(document, position):
            if offer.title == title:
                edits = list_edits(document, refactoring.name, position, offer.argument)
        self.text = apply_edits(self.text, filter(None, edits))
        assert run_spirv_val(spvcore.assemble(self.text)) is None
        return self

    def assert_body(self, expected):
        actual = self.text.partition("%entry = OpLabel\n")[2].removesuffix("\nOpFunctionEnd\n")
        assert actual == textwrap.dedent(expected).strip()


@pytest.fixture
def make_shader():
    return Shader
