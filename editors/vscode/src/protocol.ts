/** The extensions of spvls to LSP. Lines are zero-based, and any string may contain untrusted text from a shader. */

import type { Range } from "vscode-languageclient";

/** The parameters of the `spvls/status` notification. */
export interface Status {
  uri: string;
  target: string;
  spirv: string;
  errors: number;
  /** The number of modules and fragments. Absent for an assembly file with one module. */
  regions?: number;
}

/** Replaces lines of WGSL, and their rows of the source map. */
export interface WgslEdit {
  start: number;
  deleteCount: number;
  lines: string[];
  /** For each of `lines`, the SPIR-V lines that it was translated from. */
  sourceMap: number[][];
}

export interface WgslDelta {
  resultId: string;
  /** Whether it applies to an empty translation, rather than to the one that the request named. */
  isFull: boolean;
  /** Adds `offset` to each SPIR-V line from `start` on. It precedes the edits. */
  shift: { start: number; offset: number };
  edits: WgslEdit[];
  /** The first and last line of the module, in a file that can have several. */
  moduleLines?: [number, number];
}

export interface Comparison {
  old: string;
  new: string;
  /** The line of `old`, and that of `new`, that correspond to the cursor. */
  cursorLines?: [number, number] | null;
  /** What the texts are limited to, as in "%main" or "part of %main". */
  scope?: string | null;
}

export interface Block {
  id: string;
  line: number;
  lines: string[];
  reachable: boolean;
}

export interface Edge {
  from: string;
  to: string;
  kind: "branch" | "merge" | "continue";
  label: string | null;
}

/** `parent` is the index of an earlier construct. The other numbers are indices of blocks. */
export interface Construct {
  kind: "selection" | "switch" | "case" | "loop" | "continue";
  parent: number | null;
  entry: number;
  merge: number;
  /** Excludes the blocks of nested constructs. */
  blocks: number[];
}

export interface ControlFlowGraph {
  function: string;
  blocks: Block[];
  edges: Edge[];
  constructs: Construct[];
}

/** The arguments and result of each `workspace/executeCommand` command. A `line` selects the module. */
export interface Commands {
  "spvls.showWgslDelta": (uri: string, line?: number, previousResultId?: string) => WgslDelta;
  "spvls.findUseLines": (uri: string, line: number) => number[];
  "spvls.showCfg": (uri: string, line: number) => ControlFlowGraph;
  "spvls.writeSpv": (uri: string, path?: string | null, line?: number) => { path: string; errors?: number };
  "spvls.disassemble": (uri: string) => { text: string };
  "spvls.saveBinary": (uri: string, text: string) => null;
  "spvls.locate": (uri: string, query: string, line?: number) => Range;
  "spvls.compare": (
    oldUri: string,
    newUri: string,
    language: "spvasm" | "wgsl",
    line?: number,
    maxDifferenceCount?: number,
  ) => Comparison;
  "spvls.targets": () => string[];
  "spvls.setTarget": (uri: string, name: string, line?: number) => null;
}
