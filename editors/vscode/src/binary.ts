/** The commands that write a .spv file, and that go to a location in it. */

import { basename } from "node:path";
import * as vscode from "vscode";
import { findEditor, getCursorLine } from "./editors";
import { formatErrorCount, showNotification } from "./notify";
import type { Server } from "./server";
import { getFileUri, isDisassembly } from "./uris";

export async function writeBinary(server: Server, source: vscode.Uri, line?: number): Promise<void> {
  let destination: string | null = null;
  if (source.scheme !== "file") {
    const defaultUri = isDisassembly(source) ? getFileUri(source) : undefined;
    const selectedUri = await vscode.window.showSaveDialog({ defaultUri, filters: { "SPIR-V": ["spv"] } });
    if (!selectedUri) return;
    destination = selectedUri.fsPath;
  }
  const { path, errors } = await server.executeCommand("spvls.writeSpv", source.toString(), destination, line);
  const suffix = errors ? `; the module is invalid (${formatErrorCount(errors)})` : "";
  showNotification(errors ? "warning" : "info", `Wrote ${basename(path)}${suffix}`);
}

export async function goToLocation(server: Server, source: vscode.Uri): Promise<void> {
  const query = await vscode.window.showInputBox({ prompt: "An id number (%1234) or a byte offset (0x1a4 or @420)" });
  if (!query) return;
  const { start } = await server.executeCommand("spvls.locate", source.toString(), query, getCursorLine(source));
  const selection = new vscode.Selection(start.line, start.character, start.line, start.character);
  // Opening `source` would take a side of a comparison out of its diff editor.
  const editor = findEditor(source) ?? (await vscode.window.showTextDocument(source));
  editor.selection = selection;
  editor.revealRange(selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
}
