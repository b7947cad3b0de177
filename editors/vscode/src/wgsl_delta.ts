/** Keeps a translation up to date with the results of `spvls.showWgslDelta`. */

import type { WgslDelta } from "./protocol";

export interface Translation {
  lines: string[];
  /** For each of `lines`, the SPIR-V lines that it was translated from. */
  sourceMap: number[][];
  /** Absent if the server does not know this translation. */
  resultId?: string;
  moduleLines?: [number, number];
}

export const EMPTY_TRANSLATION: Translation = { lines: [], sourceMap: [] };

/** The result shares `lines` with `previous` if `delta` has no edits. */
export function applyDelta(previous: Translation, delta: WgslDelta): Translation {
  const { resultId, moduleLines, shift } = delta;
  let { lines, sourceMap } = delta.isFull ? EMPTY_TRANSLATION : previous;
  if (shift.offset !== 0) {
    sourceMap = sourceMap.map((row) => row.map((line) => (line >= shift.start ? line + shift.offset : line)));
  }
  for (const edit of delta.edits) {
    lines = replaceItems(lines, edit, edit.lines);
    sourceMap = replaceItems(sourceMap, edit, edit.sourceMap);
  }
  return { lines, sourceMap, resultId, moduleLines };
}

/** `toSpliced` takes `inserted` as arguments, of which a large module has too many. */
function replaceItems<Item>(items: Item[], range: { start: number; deleteCount: number }, inserted: Item[]): Item[] {
  return items.slice(0, range.start).concat(inserted, items.slice(range.start + range.deleteCount));
}
