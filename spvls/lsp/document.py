"""A document that is open in the client, and its configuration."""

from pathlib import Path
from weakref import WeakKeyDictionary

from lsprotocol import types
from pygls.uris import to_fs_path

from spvcore import OptionError, Options, Position, ide

from .. import project
from .client import Client
from .preview import PreviewSerializer
from .protocol import Json

_DISASSEMBLY_SCHEME = "spvls-disassembly:"
"""VS Code's view of a .spv file, which uses the same spvls.toml as the file."""
_LISTING_SCHEME = "spvls-diff:"


class OpenDocument:
    def __init__(self, client: Client, uri: str, version: int, text: str, language_id: str) -> None:
        self.client = client
        self.uri = uri
        self.version = version
        # Neovim shows a disassembly under the URI of the binary.
        self.is_disassembly = uri.startswith(_DISASSEMBLY_SCHEME) or uri.endswith(".spv")
        self.host = ide.HostDocument(
            uri, text, client.encoding, language_id=language_id, is_disassembly=self.is_disassembly
        )
        self.is_listing = uri.startswith(_LISTING_SCHEME)
        """Whether it is one side of a comparison, whose instructions may be in an invalid order."""
        for region in self.host.find_regions() if self.is_listing else ():
            region.content.has_binary_encoding = False
        self.has_status = False
        """Whether the last `spvls/status` notification reported any region."""
        self.project_error: str | None = None
        """The error in the spvls.toml that applies to this document."""
        self.written_digests: WeakKeyDictionary[ide.RegionDocument, dict[Path, bytes]] = WeakKeyDictionary()
        """For each module, the SHA-256 digest of each binary that was assembled from it, by resolved path."""
        self.token_results: dict[str, list[ide.TokenSegment]] = {}
        """The latest semantic token results, by result id."""
        self.preview_serializer = PreviewSerializer()
        self._configuration: object = None
        self.reload_configuration()

    @property
    def path(self) -> Path | None:
        """None unless the URI names a file."""
        return _parse_file_uri(self.uri)

    def reload_configuration(self) -> bool:
        """Apply the current spvls.toml and client settings. Return whether they or a linked file changed."""
        options = Options()
        self.project_error = None
        try:
            if path := _parse_file_uri(self.uri.replace(_DISASSEMBLY_SCHEME, "file:", 1)):
                options = project.load_options(path)
        except (OptionError, OSError) as error:
            self.project_error = str(error)
        configuration = (options, self.project_error, self.client.settings)
        if configuration == self._configuration:
            return self.reload_linked_modules()
        self._configuration = configuration
        self.host.set_default_options(options.with_defaults(self.client.settings.options))
        return True

    def apply_change(self, change: types.TextDocumentContentChangeEvent) -> None:
        span = parse_range(change.range) if isinstance(change, types.TextDocumentContentChangePartial) else None
        self.host.apply_edit(span, change.text)

    def reload_linked_modules(self) -> bool:
        """Read the file that each module's `--link-with` names. Return whether any of them changed."""
        is_changed = False
        for region in self.host.list_loaded_regions():
            name = region.content.linked_file_name
            linked = project.read_linked_module(self.path, name) if self.path and name else None
            if region.content.set_linked_module(linked):
                self.host.invalidate_region(region)
                is_changed = True
        return is_changed


def parse_position(position: types.Position) -> Position:
    return Position(position.line, position.character)


def parse_range(span: types.Range) -> ide.Range:
    return ide.Range(parse_position(span.start), parse_position(span.end))


def serialize_position(position: Position) -> Json:
    return {"line": position.line, "character": position.character}


def serialize_range(span: ide.Range) -> Json:
    return {"start": serialize_position(span.start), "end": serialize_position(span.end)}


def _parse_file_uri(uri: str) -> Path | None:
    path = to_fs_path(uri) if uri.startswith("file:") else None
    return Path(path) if path else None
