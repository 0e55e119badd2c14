/** The server's status as a tree: folders, turns, files and findings, and checks and their failures. */
import type { Check, Failure, File, Finding, Folder, Turn, UncheckedFile } from "./protocol";

export interface TurnNode {
  kind: "turn";
  folder: Folder;
  turn: Turn;
}

export interface FileNode {
  kind: "file";
  folder: Folder;
  turn: Turn;
  file: File;
}

export interface FindingNode extends Omit<FileNode, "kind"> {
  kind: "finding";
  finding: Finding;
}

export interface CheckNode extends Omit<TurnNode, "kind"> {
  kind: "check";
  check: Check;
}

export interface FailureNode extends Omit<CheckNode, "kind"> {
  kind: "failure";
  failure: Failure;
  index: number;
}

export type Node =
  | { kind: "folder"; folder: Folder }
  | TurnNode
  | { kind: "unchecked"; folder: Folder; file: UncheckedFile }
  | FileNode
  | FindingNode
  | CheckNode
  | FailureNode;

/** Empty when there is nothing to review, so that the view shows its welcome text. */
export function rootsOf(folders: Folder[]): Node[] {
  const roots = folders.map((folder): Node => ({ kind: "folder", folder }));
  const contents = roots.flatMap(childrenOf);
  return roots.length > 1 && contents.length > 0 ? roots : contents;
}

export function childrenOf(node: Node): Node[] {
  switch (node.kind) {
    case "folder": {
      const turns = node.folder.turns.filter(
        (turn) => turn.open || turn.files.length > 0 || checksToShow(node.folder, turn).length > 0,
      );
      return [
        ...turns.reverse().map((turn): Node => ({ ...node, kind: "turn", turn })),
        ...node.folder.unchecked.map((file): Node => ({ ...node, kind: "unchecked", file })),
      ];
    }
    case "turn":
      return [
        ...node.turn.files.map((file): Node => ({ ...node, kind: "file", file })),
        ...checksToShow(node.folder, node.turn).map((check): Node => ({
          ...node,
          kind: "check",
          check,
        })),
      ];
    case "check":
      return node.check.failures.map((failure, index) => ({
        ...node,
        kind: "failure",
        failure,
        index,
      }));
    case "file":
      return node.file.findings.map((finding) => ({ ...node, kind: "finding", finding }));
    default:
      return [];
  }
}

/** Those that failed, and of the last turn that has checks, those that gave no answer. */
function checksToShow(folder: Folder, turn: Turn): Check[] {
  const isLast = turn === folder.turns.filter(({ checks }) => checks.length > 0).at(-1);
  return turn.checks.filter(({ state }) => state === "failed" || (isLast && state === "unknown"));
}

export function findingsIn(folders: Folder[]): FindingNode[] {
  const below = (node: Node): FindingNode[] =>
    node.kind === "finding" ? [node] : childrenOf(node).flatMap(below);
  return rootsOf(folders).flatMap(below);
}
