/** Chooses the document that the preview and the graph show. */

import * as vscode from "vscode";
import type { Server } from "./server";
import { isSameUri } from "./uris";

/**
 * Calls `listener` when the active editor changes to another document with SPIR-V. If the last such document is no
 * longer visible, as after Save As or a rename, any other visible one takes over.
 */
export function watchSource(server: Server, listener: (source: vscode.Uri) => void): vscode.Disposable {
  let current: vscode.Uri | undefined;
  const updateSource = (): void => {
    const editors = vscode.window.visibleTextEditors.filter(
      // The two sides of a diff have no column.
      ({ document, viewColumn }) => viewColumn !== undefined && server.hasSpirv(document),
    );
    const isCurrent = (editor: vscode.TextEditor) => current && isSameUri(editor.document.uri, current);
    const editor =
      editors.find((editor) => editor === vscode.window.activeTextEditor) ?? editors.find(isCurrent) ?? editors[0];
    if (editor && !isCurrent(editor)) listener((current = editor.document.uri));
  };
  updateSource();
  return vscode.Disposable.from(
    vscode.window.onDidChangeActiveTextEditor(updateSource),
    vscode.window.onDidChangeVisibleTextEditors(updateSource),
    // A host file is known to have SPIR-V only once it is checked.
    server.onDidCheck(updateSource),
  );
}
