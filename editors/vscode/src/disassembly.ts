/** Opens .spv files as editable disassembly. */

import * as vscode from "vscode";
import { watchFile } from "./file_watcher";
import type { Server } from "./server";
import { DISASSEMBLY_SCHEME, getDisassemblyUri, getFileName, getFileUri, isDisassembly, isSameUri } from "./uris";

const { fs } = vscode.workspace;

/**
 * Only a custom editor can open a binary file, but only a text document gets hover and diagnostics.
 * So the custom editor opens a text document, and then closes itself.
 */
export function registerDisassembly(server: Server): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.workspace.registerFileSystemProvider(DISASSEMBLY_SCHEME, new DisassemblyFileSystem(server), {
      isCaseSensitive: true,
    }),
    vscode.window.registerCustomEditorProvider("spvls.binary", {
      openCustomDocument: (uri) => ({ uri, dispose() {} }),
      resolveCustomEditor({ uri }, panel) {
        const disassemblyUri = getDisassemblyUri(uri);
        // A double click pins the custom editor's tab, so the text's tab is never a preview.
        const options = { viewColumn: panel.viewColumn, preview: false };
        // Not awaited: VS Code cannot close an editor that it is still opening.
        // showTextDocument would keep the document, and so its diagnostics, for minutes after its tab is closed.
        void vscode.commands.executeCommand("vscode.open", disassemblyUri, options).then(() => panel.dispose());
      },
    } satisfies vscode.CustomReadonlyEditorProvider),
  );
}

/** Mirrors the disk, but disassembles a .spv on read and assembles it on write. Save As needs the other files. */
class DisassemblyFileSystem implements vscode.FileSystemProvider {
  /** By URI, the state of the binary that the document's text came from. */
  private readonly loadedStates = new Map<string, string | undefined>();
  private readonly changeEmitter = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  readonly onDidChangeFile = this.changeEmitter.event;

  constructor(private readonly server: Server) {}

  readonly stat = (uri: vscode.Uri) => fs.stat(getFileUri(uri));
  readonly readDirectory = (uri: vscode.Uri) => fs.readDirectory(getFileUri(uri));
  readonly createDirectory = (uri: vscode.Uri) => fs.createDirectory(getFileUri(uri));

  delete(uri: vscode.Uri): never {
    throw vscode.FileSystemError.NoPermissions(uri);
  }

  rename(uri: vscode.Uri): never {
    throw vscode.FileSystemError.NoPermissions(uri);
  }

  async readFile(uri: vscode.Uri): Promise<Uint8Array> {
    const binaryUri = getFileUri(uri);
    if (!isDisassembly(uri)) return fs.readFile(binaryUri);
    const state = formatState(await this.stat(uri));
    try {
      const { text } = await this.server.executeCommand("spvls.disassemble", binaryUri.toString());
      // A read for a comparison does not replace unsaved text.
      const isDirty = vscode.workspace.textDocuments.some((open) => open.isDirty && isSameUri(open.uri, uri));
      if (!isDirty) this.loadedStates.set(uri.toString(), state);
      return Buffer.from(text);
    } catch (error) {
      this.loadedStates.delete(uri.toString());
      return Buffer.from((error as Error).message.replace(/^/gm, "; "));
    }
  }

  async writeFile(uri: vscode.Uri, content: Uint8Array): Promise<void> {
    const binaryUri = getFileUri(uri);
    const stat = await this.stat(uri).then(undefined, () => undefined);
    // Save As creates an empty file first.
    if (!isDisassembly(uri) || (!stat && content.length === 0)) return fs.writeFile(binaryUri, content);
    // VS Code's own check misses a change that keeps the size, as most changes of one operand do.
    if (stat?.size && formatState(stat) !== this.loadedStates.get(uri.toString())) await confirmOverwrite(binaryUri);
    await this.server.executeCommand("spvls.saveBinary", binaryUri.toString(), new TextDecoder().decode(content));
    this.loadedStates.set(uri.toString(), formatState(await this.stat(uri)));
  }

  watch(uri: vscode.Uri): vscode.Disposable {
    return watchFile(getFileUri(uri), (type) => this.changeEmitter.fire([{ type, uri }]));
  }
}

function formatState({ mtime, size }: vscode.FileStat): string {
  return `${mtime}:${size}`;
}

async function confirmOverwrite(binaryUri: vscode.Uri): Promise<void> {
  const message = `${getFileName(binaryUri)} on disk is not the binary that this text was loaded from`;
  const action = await vscode.window.showWarningMessage(`${message}.`, { modal: true }, "Overwrite");
  if (!action) throw new Error(message);
}
