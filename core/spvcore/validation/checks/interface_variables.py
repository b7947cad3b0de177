"""The variables that an entry point's interface lists."""

from ...grammar.names import ExecutionModel
from ...grammar.names import StorageClass as Storage
from ...support.diagnostics import Code
from ..views import DiagnosticSite, IdView

INPUT_OUTPUT_STORAGE = (Storage.Input, Storage.Output)


def make_definition_notes(*ids: IdView) -> list[tuple[DiagnosticSite, str]]:
    return [(id_view.context.get_id(id_view.symbol), f"{id_view} is defined here") for id_view in ids]


INTERFACE_DECORATION = Code(
    "interface-decoration",
    "An Input or Output variable has a decoration that does not apply in its execution model or storage class, such "
    "as Flat on a vertex input. Vulkan gives the decoration no meaning there.",
)
VERTEX_STAGES = (
    ExecutionModel.Vertex,
    ExecutionModel.TessellationControl,
    ExecutionModel.TessellationEvaluation,
    ExecutionModel.Geometry,
)
