/** Formats and shows messages for the user. */

import * as vscode from "vscode";

const METHOD_BY_SEVERITY = {
  info: "showInformationMessage",
  warning: "showWarningMessage",
  error: "showErrorMessage",
} as const;

/** Shows a message that may quote a shader. VS Code would turn `[text](command:...)` in it into a live link. */
export function showNotification(severity: keyof typeof METHOD_BY_SEVERITY, message: string): void {
  void vscode.window[METHOD_BY_SEVERITY[severity]](message.replaceAll("](", "] ("));
}

export function formatErrorCount(count: number): string {
  return `${count} ${count === 1 ? "error" : "errors"}`;
}
