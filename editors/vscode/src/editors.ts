/** The visible text editors and their cursors. */

import * as vscode from "vscode";
import { LANGUAGE_ID } from "./hosts";
import { isSameUri } from "./uris";

export function getVisibleEditors(uri: vscode.Uri): vscode.TextEditor[] {
  return vscode.window.visibleTextEditors.filter((editor) => isSameUri(editor.document.uri, uri));
}

/** Returns a visible editor of `uri`, preferring the active one. */
export function findEditor(uri: vscode.Uri): vscode.TextEditor | undefined {
  const editors = getVisibleEditors(uri);
  return editors.find((editor) => editor === vscode.window.activeTextEditor) ?? editors[0];
}

export function getCursorLine(uri: vscode.Uri): number | undefined {
  return findEditor(uri)?.selection.active.line;
}

/** VS Code keeps the scroll offset after a refactoring, so one that deletes most lines would leave a blank view. */
export function revealCursorAfterRefactoring(): vscode.Disposable {
  let editedDocument: vscode.TextDocument | undefined;
  return vscode.Disposable.from(
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      // The event that clears or sets the dirty state has no changes.
      if (contentChanges.length === 0) return;
      editedDocument = document.languageId === LANGUAGE_ID && contentChanges.length > 1 ? document : undefined;
    }),
    // The cursor's new position arrives after the edit.
    vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => {
      if (textEditor.document !== editedDocument || textEditor !== vscode.window.activeTextEditor) return;
      editedDocument = undefined;
      textEditor.revealRange(textEditor.selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
    }),
  );
}

/** Returns the empty range at the start of `line`. */
export function createLineRange(line: number): vscode.Range {
  return new vscode.Range(line, 0, line, 0);
}
