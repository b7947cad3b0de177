/** Recognizes SPIR-V in documents of other languages, and offers the server's features inside it. */

import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";

export const LANGUAGE_ID = "spvasm";

const HOST_LANGUAGE_IDS = ["amber", "c", "cpp", "markdown", "objective-cpp", "vkscript"];

/** An instruction at the start of a line or a raw string, an Amber shader, or the magic number. */
const SPIRV_PATTERN =
  /(^|R"[^(\s]*\()[ \t]*(%\w+\s*=\s*Op[A-Z]|Op[A-Z]\w* +[%"]|OpCapability\b)|SPIRV-(ASM|HEX)|0[xX]0?7230203|0x03,\s*0x02,\s*0x23/m;

/** Calls `listener` once, when a document first needs the server. */
export function watchForSpirv(listener: () => void): vscode.Disposable {
  const checkDocument = (document: vscode.TextDocument, range?: vscode.Range): boolean => {
    const isHost = HOST_LANGUAGE_IDS.includes(document.languageId);
    const hasSpirv = document.languageId === LANGUAGE_ID || (isHost && SPIRV_PATTERN.test(document.getText(range)));
    if (hasSpirv) {
      subscription.dispose();
      listener();
    }
    return hasSpirv;
  };
  const subscription = vscode.Disposable.from(
    vscode.workspace.onDidOpenTextDocument((document) => checkDocument(document)),
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) =>
      contentChanges.some(({ range: { start }, text }) =>
        checkDocument(document, new vscode.Range(start.line, 0, start.line + text.split("\n").length, 0)),
      ),
    ),
  );
  vscode.workspace.textDocuments.some((document) => checkDocument(document));
  return subscription;
}

/** Corrects the language of each new document by its content, which VS Code ranks below the file name. */
export function detectLanguages(): vscode.Disposable {
  // A change of language reopens the document, and the user's choice must stand.
  const seenUris = new Set<string>();
  const detectLanguage = (document: vscode.TextDocument): void => {
    if (seenUris.has(document.uri.toString())) return;
    if (document.languageId !== LANGUAGE_ID && document.lineAt(0).text.startsWith("; SPIR-V")) {
      seenUris.add(document.uri.toString());
      void vscode.languages.setTextDocumentLanguage(document, LANGUAGE_ID);
    } else if (isGeneratedShader(document)) {
      seenUris.add(document.uri.toString());
      void vscode.languages.setTextDocumentLanguage(document, "plaintext");
    }
  };
  vscode.workspace.textDocuments.forEach(detectLanguage);
  return vscode.workspace.onDidOpenTextDocument(detectLanguage);
}

/** SPIRV-Cross uses its `.asm.*` names also for the GLSL, HLSL and MSL that it generates from those files. */
function isGeneratedShader(document: vscode.TextDocument): boolean {
  const hasName = document.languageId === LANGUAGE_ID && /\.asm\.(?!.*spvasm$)[^/]*$/.test(document.uri.path);
  return hasName && document.lineCount > 1 && !SPIRV_PATTERN.test(document.getText());
}

/**
 * Registers the features that VS Code merges with those of the host's own language server. It uses only one provider
 * for formatting and semantic tokens, so those are left out, as are the outline and folding.
 */
export function registerHostFeatures(client: lsp.LanguageClient): void {
  const capabilities = client.initializeResult?.capabilities ?? {};
  const optionsByMethod = {
    [lsp.DidOpenTextDocumentNotification.method]: {},
    [lsp.DidChangeTextDocumentNotification.method]: { syncKind: lsp.TextDocumentSyncKind.Incremental },
    [lsp.DidCloseTextDocumentNotification.method]: {},
    [lsp.CodeActionRequest.method]: capabilities.codeActionProvider,
    [lsp.CodeLensRequest.method]: {},
    [lsp.CompletionRequest.method]: capabilities.completionProvider,
    [lsp.DefinitionRequest.method]: {},
    [lsp.DocumentHighlightRequest.method]: {},
    [lsp.HoverRequest.method]: {},
    [lsp.InlayHintRequest.method]: {},
    [lsp.ReferencesRequest.method]: {},
    [lsp.RenameRequest.method]: capabilities.renameProvider,
    [lsp.SignatureHelpRequest.method]: capabilities.signatureHelpProvider,
    [lsp.TypeDefinitionRequest.method]: {},
  };
  const documentSelector = HOST_LANGUAGE_IDS.flatMap((language) =>
    ["file", "untitled"].map((scheme) => ({ language, scheme })),
  );
  for (const [method, options] of Object.entries(optionsByMethod)) {
    // `getFeature` has an overload for each method, and all of these features share `register`.
    const feature = client.getFeature(method as typeof lsp.HoverRequest.method);
    feature.register({ id: `host:${method}`, registerOptions: { ...(options as object), documentSelector } });
  }
}
