/** Runs the URI handling as on Windows. vscode-uri is the package that VS Code's own Uri class is published as. */

import assert from "node:assert/strict";
import { registerHooks } from "node:module";
import { test } from "node:test";

const VSCODE_MODULE = `export { URI as Uri } from "${import.meta.resolve("vscode-uri")}";`;
registerHooks({
  resolve: (specifier, context, resolveNext) =>
    resolveNext(specifier === "vscode" ? `data:text/javascript,${encodeURIComponent(VSCODE_MODULE)}` : specifier),
});

// vscode-uri reads the platform once, when it is loaded.
const { platform } = process;
Object.defineProperty(process, "platform", { value: "win32" });
const { Uri } = await import("vscode");
Object.defineProperty(process, "platform", { value: platform });
const uris = await import("../src/uris.ts");

/** A URI reaches the extension host or the server as a string. */
const transfer = (uri) => Uri.parse(uri.toString());

const BINARIES = [
  [String.raw`c:\My Shaders\tint.frag.spv`, "file:///c%3A/My%20Shaders/tint.frag.spv", "tint.frag.spv"],
  [String.raw`d:\été\a#b%3A&c.SPV`, "file:///d%3A/%C3%A9t%C3%A9/a%23b%253A%26c.SPV", "a#b%3A&c.SPV"],
  [String.raw`\\server\share$\unc.spv`, "file://server/share%24/unc.spv", "unc.spv"],
];

for (const [path, expectedUri, expectedName] of BINARIES) {
  const disassembly = transfer(uris.getDisassemblyUri(Uri.file(path)));

  test(`the disassembly of ${path} maps back to it`, () => {
    assert.ok(uris.isDisassembly(disassembly));
    assert.equal(uris.getFileUri(disassembly).fsPath, path);
    assert.equal(uris.getFileUri(disassembly).toString(), expectedUri);
    assert.equal(uris.getFileName(disassembly), expectedName);
  });

  test(`the preview of ${path} maps back to its source`, () => {
    const preview = transfer(uris.getPreviewUri(disassembly));
    assert.equal(uris.getFileName(preview), `${expectedName.slice(0, -".spv".length)}.wgsl`);
    assert.equal(uris.getSourceUri(preview).toString(), disassembly.toString());
  });

  test(`the listing of ${path} keeps its query`, () => {
    const query = JSON.stringify([expectedUri]);
    const listing = transfer(uris.getListingUri(disassembly, "wgsl", query));
    assert.equal(uris.getFileName(listing), `${expectedName}.wgsl`);
    assert.equal(listing.query, query);
  });
}

test("the spellings of one file are the same URI", () => {
  for (const text of ["file:///c%3A/a/x.spv", "file:///C:/a/x.spv", "file:///C%3a/a/x.spv"]) {
    assert.ok(uris.isSameUri(Uri.parse(text), Uri.file(String.raw`C:\a\x.spv`)), text);
  }
  assert.ok(uris.isSameUri(Uri.parse("file://server/a/x.spv"), Uri.file(String.raw`\\SERVER\a\x.spv`)));
  assert.ok(!uris.isSameUri(Uri.parse("file://other/a/x.spv"), Uri.file(String.raw`\\server\a\x.spv`)));
});

test("the files to compare with omit the source, prefer an open document, and start with similar names", () => {
  const open = (path) => uris.getDisassemblyUri(Uri.file(path));
  const files = ["blur.spv", "tint.opt.spv", "tint.spv"].map((name) => Uri.file(`c:\\a\\${name}`));
  const source = open(String.raw`C:\a\tint.opt.spv`);
  const actual = uris.listOtherFiles(source, [source, open(String.raw`C:\a\blur.spv`), ...files]);
  assert.deepEqual(actual.map(String), ["file:///c%3A/a/tint.spv", "spvls-disassembly:/c%3A/a/blur.spv.spvasm"]);
});
