import { execFile } from "node:child_process";
import { promisify } from "node:util";
import * as vscode from "vscode";
import {
  DidChangeConfigurationNotification,
  ExecuteCommandRequest,
  LanguageClient,
  State,
} from "vscode-languageclient/node";
import { LANGUAGE_ID, registerHostFeatures, watchForSpirv } from "./hosts";
import type { Commands, Status } from "./protocol";
import { LISTING_SCHEME } from "./uris";

const COMMAND_SETTING = "spvls.serverCommand";

/** Starts and stops the spvls process, and sends it commands. */
export class Server {
  private readonly log = vscode.window.createOutputChannel("spvls", { log: true });
  private readonly checkEmitter = new vscode.EventEmitter<Status>();
  private readonly stateEmitter = new vscode.EventEmitter<boolean>();
  private readonly statusByUri = new Map<string, Status>();
  /** Undefined until a document or a command needs the server. */
  private client: Promise<LanguageClient | undefined> | undefined;

  /** Fires when the server has published a document's final diagnostics after an edit. */
  readonly onDidCheck = this.checkEmitter.event;
  /** Fires when the server starts, fails to start or exits, with whether it is running. */
  readonly onDidChangeState = this.stateEmitter.event;

  constructor(private readonly context: vscode.ExtensionContext) {
    context.subscriptions.push(
      this.log,
      watchForSpirv(() => (this.client ??= this.start())),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => this.statusByUri.delete(uri.toString())),
      vscode.workspace.onDidGrantWorkspaceTrust(() => this.restart()),
      vscode.workspace.onDidChangeConfiguration((change) => {
        if (change.affectsConfiguration(COMMAND_SETTING)) this.restart();
        else if (change.affectsConfiguration("spvls")) void this.notifyConfigurationChanged();
      }),
    );
  }

  async executeCommand<Name extends keyof Commands>(
    command: Name,
    ...args: Parameters<Commands[Name]>
  ): Promise<ReturnType<Commands[Name]>> {
    const client = await (this.client ??= this.start());
    if (!client) throw new Error("spvls is not running");
    return client.sendRequest(ExecuteCommandRequest.type, { command, arguments: args });
  }

  /** Returns the result of the last check of `uri` by the running server. */
  getStatus(uri: vscode.Uri): Status | undefined {
    return this.statusByUri.get(uri.toString());
  }

  /** Whether the server checks `document`, which it does not for a side of a comparison. */
  hasSpirv({ languageId, uri }: vscode.TextDocument): boolean {
    return uri.scheme !== LISTING_SCHEME && (languageId === LANGUAGE_ID || Boolean(this.getStatus(uri)?.regions));
  }

  restart(): void {
    this.client &&= this.stop().then(() => this.start());
  }

  async stop(): Promise<void> {
    const client = await this.client;
    // A client cannot be stopped while it restarts a server that has exited.
    if (client?.state === State.Starting) await client.start().catch((error) => this.log.warn(String(error)));
    await client?.dispose().catch((error) => this.log.warn(String(error)));
  }

  /** The language client can do this itself, but it would also notify a server that is being replaced, and fail. */
  private async notifyConfigurationChanged(): Promise<void> {
    const client = await this.client;
    await client?.sendNotification(DidChangeConfigurationNotification.type, { settings: null });
  }

  private async start(): Promise<LanguageClient | undefined> {
    const [command = "spvls", ...args] = vscode.workspace.getConfiguration().get<string[]>(COMMAND_SETTING, []);
    const options = { cwd: this.getWorkingDirectory() };
    try {
      // The language client would report a missing executable with several errors, none of which gives the fix.
      await promisify(execFile)(command, [...args, "--version"], options);
      const client = new LanguageClient(
        "spvls",
        { command, args, options },
        {
          documentSelector: [{ language: LANGUAGE_ID }],
          initializationOptions: { status: true, views: true, settings: vscode.workspace.getConfiguration("spvls") },
          outputChannel: this.log,
          middleware: {
            // The server's code lens gets the same dialog and confirmation as the extension's command.
            executeCommand: (name, args, next) =>
              name === "spvls.writeSpv"
                ? vscode.commands.executeCommand("spvls.assemble", args[0], args[2])
                : next(name, args),
          },
        },
      );
      client.onNotification("spvls/status", (status: Status) => {
        this.statusByUri.set(status.uri, status);
        this.checkEmitter.fire(status);
      });
      // The client restarts a server that has exited, and drops every registration when it does.
      client.onDidChangeState(({ newState }) => {
        if (newState === State.Starting) return;
        if (newState === State.Running) void client.start().then(() => registerHostFeatures(client));
        else this.statusByUri.clear();
        this.stateEmitter.fire(newState === State.Running);
      });
      await client.start();
      return client;
    } catch (error) {
      this.log.error(String(error));
      this.stateEmitter.fire(false);
      void this.showStartupError();
      return undefined;
    }
  }

  /** Never an untrusted workspace: `python -m spvls`, and any command on Windows, searches this directory first. */
  private getWorkingDirectory(): string {
    const workspaceUri = vscode.workspace.workspaceFolders?.[0]?.uri;
    return vscode.workspace.isTrusted && workspaceUri?.scheme === "file"
      ? workspaceUri.fsPath
      : this.context.extensionPath;
  }

  private async showStartupError(): Promise<void> {
    const actions: Record<string, () => unknown> = {
      "Open Setting": () => vscode.commands.executeCommand("workbench.action.openSettings", COMMAND_SETTING),
      "Show Log": () => this.log.show(),
      "Try Again": () => this.restart(),
    };
    const selectedAction = await vscode.window.showErrorMessage(
      `spvls could not be started. Install it with "pip install ." in a clone of spvls, ` +
        `or set ${COMMAND_SETTING} to its path.`,
      ...Object.keys(actions),
    );
    if (selectedAction) actions[selectedAction]?.();
  }
}
