/** The URIs of the virtual documents, and their relation to files. */

import { posix } from "node:path";
import { Uri } from "vscode";

export const DISASSEMBLY_SCHEME = "spvls-disassembly";
export const LISTING_SCHEME = "spvls-diff";
export const PREVIEW_SCHEME = "spvls-wgsl";

/** Compares the string forms, because only those normalize the case of a drive letter and of a UNC host. */
export function isSameUri(left: Uri | string, right: Uri | string): boolean {
  return left.toString() === right.toString();
}

/** Whether `uri` is the text of a .spv file. */
export function isDisassembly(uri: Uri): boolean {
  return uri.scheme === DISASSEMBLY_SCHEME && /\.spv(\.spvasm)?$/i.test(uri.path);
}

export function getDisassemblyUri(binary: Uri): Uri {
  return binary.with({ scheme: DISASSEMBLY_SCHEME, path: `${binary.path}.spvasm` });
}

/** Returns the file that `uri` stands for if it has the disassembly scheme, or else `uri` itself. */
export function getFileUri(uri: Uri): Uri {
  if (uri.scheme !== DISASSEMBLY_SCHEME) return uri;
  return uri.with({ scheme: "file", path: uri.path.replace(/(?<=\.spv)\.spvasm$/i, "") });
}

export function getFileName(uri: Uri): string {
  return posix.basename(getFileUri(uri).path);
}

export function getPreviewUri(source: Uri): Uri {
  const path = source.path.replace(/(\.spv)?(\.spvasm)?$/i, ".wgsl");
  return Uri.from({ scheme: PREVIEW_SCHEME, path, query: source.toString() });
}

export function getSourceUri(previewUri: Uri): Uri {
  return Uri.parse(previewUri.query);
}

/** Returns the URI of the side of a comparison that shows `source`. */
export function getListingUri(source: Uri, language: string, query: string): Uri {
  return Uri.from({ scheme: LISTING_SCHEME, path: source.path.replace(/(\.spvasm)?$/i, `.${language}`), query });
}

/** Returns the first of `uris` for each file but that of `source`. Those with the most similar names come first. */
export function listOtherFiles(source: Uri, uris: Uri[]): Uri[] {
  const sourceName = getFileName(source);
  const seenFiles = new Set([getFileUri(source).toString()]);
  const entries = [];
  for (const uri of uris) {
    const file = getFileUri(uri).toString();
    if (seenFiles.has(file)) continue;
    seenFiles.add(file);
    const name = getFileName(uri);
    let prefixLength = 0;
    while (prefixLength < name.length && name[prefixLength] === sourceName[prefixLength]) prefixLength++;
    entries.push({ uri, file, prefixLength });
  }
  entries.sort((left, right) => right.prefixLength - left.prefixLength || left.file.localeCompare(right.file));
  return entries.map(({ uri }) => uri);
}
