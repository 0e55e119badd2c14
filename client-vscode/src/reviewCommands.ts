/** The commands that act on changes: from a row, a link, a key or the palette. */
import * as vscode from "vscode";
import { changesOf, isNamed, type Target, targetOf } from "./changes";
import { type Action, announce, copyPrompt, preview } from "./decisions";
import { showDiff, showTurn } from "./diff";
import { type ChangeNode, type CheckNode, type GroupNode, membersOf, type TurnNode } from "./nodes";
import type { ReportLink } from "./protocol";
import { showRedline } from "./redline";
import type { Focus, Review } from "./review";
import { rewind } from "./rewind";
import type { Server } from "./server";

export type Handlers = Record<string, (argument: never) => unknown>;

const IN_VIEW = { inView: true };

export function reviewCommands(server: Server, review: Review): Handlers {
  /** A link names its change. A key says where the focus is, and the palette says nothing. */
  const onChange =
    (work: (target: Target, focus: Focus) => Promise<void>) =>
    (given: Target | Focus = {}) =>
      "ids" in given ? work(given, {}) : review.withCurrent(given, (found) => work(found, given));
  const deciding = (action: Action) =>
    onChange((target, focus) => review.decide(action, target, focus));
  const onRow = (action: Action) => (node: ChangeNode) =>
    review.decide(action, targetOf(node), IN_VIEW);
  const onMany = async (name: "revertAll" | "keep", target: Target) => {
    if (target.ids.length > 0) {
      announce(server, await server.send(name, { ...target, quiet: true }), target.folder);
    }
  };
  const onGroup = (name: "revertAll" | "keep") => async (group: GroupNode) => {
    const ids = (await membersOf(server, group)).map(({ finding }) => finding.id);
    await onMany(name, { folder: group.folder.uri, ids });
  };
  const markReviewed = async (node?: TurnNode) => {
    const argument = { ...turnOf(node), quiet: true };
    announce(server, await server.send("markReviewed", argument), argument.folder);
  };
  const keyed = {
    nextFinding: (focus?: Focus) => review.step(1, focus ?? {}),
    previousFinding: (focus?: Focus) => review.step(-1, focus ?? {}),
    revert: deciding("revert"),
    keep: deciding("keep"),
    undo: (focus?: Focus) => review.undo(focus ?? {}),
  };
  return {
    ...keyed,
    // VS Code delays the first use of each command, so keys with a command each can change places.
    key: ({ run, ...focus }: Focus & { run: keyof typeof keyed }) => keyed[run](focus),
    reopen: deciding("reopen"),
    previewRevert: onChange((target) => preview(server, target)),
    copyPrompt: onChange((target) => copyPrompt(server, target)),
    revertAll: async () => {
      announce(server, await server.send("revertAll", { quiet: true }));
    },
    markReviewed: () => markReviewed(),
    showTurn: () => showTurn(server),
    showRedline: () => showRedline(),
    runChecks: () => server.execute("runChecks", {}),
    "report.act": (link: ReportLink) => followLink(server, review, link),
    "view.open": (node: ChangeNode) => review.open(node, IN_VIEW),
    "view.revert": onRow("revert"),
    "view.keep": onRow("keep"),
    "view.reopen": onRow("reopen"),
    "view.preview": (node: ChangeNode) => preview(server, targetOf(node)),
    "view.copyPrompt": (node: ChangeNode) => copyPrompt(server, targetOf(node)),
    "view.diff": (node: ChangeNode) => showDiff(server, node),
    "view.redline": (node: ChangeNode) =>
      node.file.office ? showDiff(server, node) : showRedline(vscode.Uri.parse(node.file.uri)),
    "view.revertFile": (node: ChangeNode) => onMany("revertAll", alikeInFile(node)),
    "view.revertGroup": onGroup("revertAll"),
    "view.keepGroup": onGroup("keep"),
    "view.markReviewed": markReviewed,
    "view.showTurn": (node: TurnNode) => showTurn(server, node),
    "view.dropSelection": (node: TurnNode) => server.execute("dropSelection", turnOf(node)),
    "view.runChecks": (node: CheckNode) => server.execute("runChecks", turnOf(node)),
    "view.dismissCheck": (node: CheckNode) =>
      server.execute("dismissCheck", { ...turnOf(node), check: node.check.name }),
  };
}

function turnOf(node?: TurnNode | CheckNode) {
  return { folder: node?.folder.uri, turn: node?.turn.id };
}

/** The changes of this row's turn and group that lie in its file alone. */
function alikeInFile({ folder, turn, file, finding }: ChangeNode): Target {
  const ids = changesOf(folder, turn)
    .filter(({ files }) => files.every(({ uri }) => uri === file.uri))
    .map((change) => change.finding)
    .filter(({ verdict, revertible }) => verdict === finding.verdict && revertible)
    .map(({ id }) => id);
  return { folder: folder.uri, ids };
}

async function followLink(server: Server, review: Review, link: ReportLink): Promise<void> {
  const folder = server.status.folders.find(({ uri }) => uri === link.folder);
  const turn = folder?.turns.find(({ id }) => id === link.turn);
  if (!folder || !turn) {
    throw new Error("that turn is no longer in the session");
  }
  const target = { folder: folder.uri, ids: link.id ? [link.id] : [] };
  if (link.action === "rewind") {
    await rewind(server, { kind: "turn", folder, turn });
  } else if (link.action === "mend") {
    await copyPrompt(server, target);
  } else if (link.action === "open") {
    const changes = changesOf(folder, turn, await server.filesOf(folder.uri, turn.id));
    const change = changes.find((each) => isNamed(each, target));
    await (change ? review.open(change, {}) : showTurn(server, { kind: "turn", folder, turn }));
  } else {
    announce(server, await server.send(link.action, { ...target, quiet: true }), folder.uri);
  }
}
