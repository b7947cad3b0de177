import * as vscode from "vscode";
import { isSameUri } from "./uris";

/** Calls `listener` when the file `uri` is changed, created or deleted, even outside the workspace. */
export function watchFile(uri: vscode.Uri, listener: (type: vscode.FileChangeType) => void): vscode.Disposable {
  // The file name itself may contain glob characters.
  const pattern = new vscode.RelativePattern(vscode.Uri.joinPath(uri, ".."), "*");
  const watcher = vscode.workspace.createFileSystemWatcher(pattern);
  const createListener = (type: vscode.FileChangeType) => (changedUri: vscode.Uri) =>
    isSameUri(changedUri, uri) && listener(type);
  watcher.onDidChange(createListener(vscode.FileChangeType.Changed));
  watcher.onDidCreate(createListener(vscode.FileChangeType.Created));
  watcher.onDidDelete(createListener(vscode.FileChangeType.Deleted));
  return watcher;
}
