import { existsSync } from "node:fs";
import * as vscode from "vscode";
import { watchFile } from "./file_watcher";
import { formatErrorCount } from "./notify";
import type { Status } from "./protocol";
import type { Server } from "./server";
import { getFileUri, isDisassembly } from "./uris";

/** The status bar item, which shows the active document's target environment and error count. */
export class StatusItem {
  private readonly item = vscode.window.createStatusBarItem("target", vscode.StatusBarAlignment.Right, 101);
  private isServerStopped = false;
  private binaryWatcher: vscode.Disposable | undefined;
  /** The .spv file of the active document, if that file no longer exists. */
  private deletedBinary: vscode.Uri | undefined;

  constructor(
    context: vscode.ExtensionContext,
    private readonly server: Server,
  ) {
    this.item.name = "SPIR-V Target";
    context.subscriptions.push(
      this.item,
      server.onDidCheck(() => this.render()),
      server.onDidChangeState((isRunning) => {
        this.isServerStopped = !isRunning;
        this.render();
      }),
      vscode.workspace.onDidOpenTextDocument(() => this.render()),
      vscode.window.onDidChangeActiveTextEditor(() => this.followActiveDocument()),
      { dispose: () => this.binaryWatcher?.dispose() },
    );
    this.followActiveDocument();
  }

  private followActiveDocument(): void {
    this.binaryWatcher?.dispose();
    this.binaryWatcher = this.deletedBinary = undefined;
    const uri = vscode.window.activeTextEditor?.document.uri;
    if (uri && isDisassembly(uri)) {
      const binaryUri = getFileUri(uri);
      const checkBinary = () => {
        this.deletedBinary = existsSync(binaryUri.fsPath) ? undefined : binaryUri;
        this.render();
      };
      this.binaryWatcher = watchFile(binaryUri, checkBinary);
      checkBinary();
    }
    this.render();
  }

  private render(): void {
    const document = vscode.window.activeTextEditor?.document;
    const hasSpirv = document !== undefined && this.server.hasSpirv(document);
    void vscode.commands.executeCommand("setContext", "spvls.hasSpirv", hasSpirv);
    if (!hasSpirv) return this.item.hide();
    Object.assign(this.item, this.getItemProperties(this.server.getStatus(document.uri)));
    this.item.show();
  }

  private getItemProperties(status: Status | undefined): Pick<vscode.StatusBarItem, "text" | "tooltip" | "command"> {
    if (this.isServerStopped) {
      return { text: "$(warning) spvls is not running", tooltip: "Restart the server", command: "spvls.restart" };
    }
    if (this.deletedBinary) {
      return { text: "$(warning) The .spv was deleted", tooltip: this.deletedBinary.fsPath, command: undefined };
    }
    if (!status) {
      return { text: "$(loading~spin) spvls", tooltip: "Checking the module", command: undefined };
    }
    const { target, spirv, errors } = status;
    const summary = errors === 0 ? "valid" : formatErrorCount(errors);
    return {
      text: `$(${errors ? "error" : "pass"}) ${target}: ${summary}`,
      tooltip: `A SPIR-V ${spirv} module, checked against ${target}. Click to choose another target.`,
      command: "spvls.chooseTarget",
    };
  }
}
