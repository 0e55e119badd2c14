/** The server's status as a tree: folders, turns, groups of changes, and checks. */
import { type Change, changesOf, isOpen, VERDICTS } from "./changes";
import type { Check, Failure, FileNote, Folder, Turn, UncheckedFile, Verdict } from "./protocol";
import type { Server, Status } from "./server";

export interface TurnNode {
  kind: "turn";
  folder: Folder;
  turn: Turn;
}

export interface GroupNode extends Omit<TurnNode, "kind"> {
  kind: "group";
  verdict: Verdict;
  size: number;
}

export interface ChangeNode extends Change {
  kind: "change";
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
  | { kind: "unchecked"; folder: Folder; file: UncheckedFile }
  | { kind: "note"; folder: Folder; file: FileNote }
  | { kind: "remedy"; title: string; command: string }
  | TurnNode
  | GroupNode
  | ChangeNode
  | CheckNode
  | FailureNode;

/** Empty when no turn has changed anything, so that the view shows its welcome text. */
export function rootsOf({ state, folders }: Status): Node[] {
  const active = folders.filter((folder) => contentsOf(folder).length > 0);
  const remedies: Node[] = [
    { kind: "remedy", title: "Try Again", command: "undrift.restart" },
    { kind: "remedy", title: "Show Log", command: "undrift.showLog" },
  ];
  return [
    ...(state === "failed" ? remedies : []),
    ...(folders.length > 1
      ? active.map((folder): Node => ({ kind: "folder", folder }))
      : active.flatMap(contentsOf)),
  ];
}

export async function childrenOf(server: Server, node: Node): Promise<Node[]> {
  switch (node.kind) {
    case "folder":
      return contentsOf(node.folder);
    case "turn":
      return partsOf(node);
    case "group":
      return (await membersOf(server, node)).map((change) => ({ ...change, kind: "change" }));
    case "check":
      return node.check.failures.map((failure, index) => ({
        ...node,
        kind: "failure",
        failure,
        index,
      }));
    default:
      return [];
  }
}

/** Only changes are ever revealed, so only they and what is above them need a parent. */
export function parentOf({ folders }: Status, node: Node): Node | undefined {
  switch (node.kind) {
    case "change":
      return groupsOf(node).find(({ verdict }) => verdict === node.finding.verdict);
    case "group":
      return { kind: "turn", folder: node.folder, turn: node.turn };
    case "turn":
      return folders.length > 1 ? { kind: "folder", folder: node.folder } : undefined;
    default:
      return undefined;
  }
}

/** The status has only open changes, so the others are fetched when their group is unfolded. */
export async function membersOf(server: Server, group: GroupNode): Promise<Change[]> {
  const { folder, turn, verdict } = group;
  const files = isOpen(group) ? turn.files : await server.filesOf(folder.uri, turn.id);
  return changesOf(folder, turn, files).filter(({ finding }) => finding.verdict === verdict);
}

export function partsOf(node: TurnNode): (GroupNode | CheckNode)[] {
  const checks = checksToShow(node.folder, node.turn);
  return [
    ...checks.map((check): CheckNode => ({ ...node, kind: "check", check })),
    ...groupsOf(node),
  ];
}

export function latestWork({ turns }: Folder): Turn | undefined {
  return turns.findLast((turn) => turn.changed > 0 && !turn.rewound);
}

function contentsOf(folder: Folder): Node[] {
  const turns = folder.turns.filter(
    (turn) => turn.open || turn.files.length > 0 || (turn.changed > 0 && !turn.rewound),
  );
  return [
    ...folder.notes.map((file): Node => ({ kind: "note", folder, file })),
    ...folder.unchecked.map((file): Node => ({ kind: "unchecked", folder, file })),
    ...turns.reverse().map((turn): Node => ({ kind: "turn", folder, turn })),
  ];
}

function groupsOf({ folder, turn }: Omit<TurnNode, "kind">): GroupNode[] {
  const open = changesOf(folder, turn);
  const sizeOf = (verdict: Verdict) =>
    verdict === "requested" || verdict === "kept"
      ? turn[verdict]
      : open.filter(({ finding }) => finding.verdict === verdict).length;
  return (Object.keys(VERDICTS) as Verdict[])
    .map((verdict): GroupNode => ({ kind: "group", folder, turn, verdict, size: sizeOf(verdict) }))
    .filter(({ size }) => size > 0);
}

/** Those that failed, and of the last turn that has checks, those that gave no answer. */
function checksToShow(folder: Folder, turn: Turn): Check[] {
  const isLast = () => turn === folder.turns.findLast(({ checks }) => checks.length > 0);
  return turn.checks.filter(({ state }) => state === "failed" || (state === "unknown" && isLast()));
}
