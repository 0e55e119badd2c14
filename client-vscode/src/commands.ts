import * as vscode from "vscode";
import type { Location } from "vscode-languageclient";
import { connect, disconnect, doctor } from "./assistants";
import { openChanges, unquoted } from "./changes";
import { showDiffOfActiveFile } from "./diff";
import type { TurnNode } from "./nodes";
import { showBriefly, showFailure } from "./notify";
import type { Review } from "./review";
import { type Handlers, reviewCommands } from "./reviewCommands";
import { reviewTurn, showQuestion, switchReviewer } from "./reviewer";
import { rewind } from "./rewind";
import type { Server } from "./server";
import { causeOf, counted, inert, oneLine } from "./text";

export function registerCommands(
  server: Server,
  review: Review,
  log: vscode.LogOutputChannel,
): vscode.Disposable {
  const handlers: Handlers = {
    ...reviewCommands(server, review),
    startTurn: () => startTurn(server),
    endTurn: () => server.execute("endTurn", {}),
    setRequest: () => setRequest(server),
    showDiff: () => showDiffOfActiveFile(server),
    revertArchived: () => revertArchived(server),
    rewind: () => rewind(server),
    showReport: () => showReport(server),
    approveChecks: () => server.send("approveChecks", {}),
    newSession: () => newSession(server),
    connect: () => connect(server),
    disconnect: () => disconnect(server),
    reviewTurn: () => reviewTurn(server),
    switchReviewer: () => switchReviewer(server),
    showQuestion: () => showQuestion(server),
    doctor: () => doctor(server),
    restart: () => server.restart(),
    showLog: () => {
      log.show();
    },
    "view.setRequest": (node: TurnNode) => setRequest(server, node),
    "view.reviewTurn": (node: TurnNode) => reviewTurn(server, node),
    "view.rewind": (node: TurnNode) => rewind(server, node),
  };
  const registrations = Object.entries(handlers).map(([name, handler]) =>
    vscode.commands.registerCommand(`undrift.${name}`, async (node: never) => {
      // VS Code gives no row while it redraws the view, and another must not stand in for it.
      if (name.startsWith("view.") && (node as unknown) === undefined) {
        showBriefly("The list was changing, so nothing was done. Try again");
        return;
      }
      try {
        await handler(node);
      } catch (error) {
        log.error(`undrift.${name}`, error);
        void showFailure(`undrift: ${causeOf(error)}`);
      }
    }),
  );
  return vscode.Disposable.from(...registrations);
}

async function startTurn(server: Server): Promise<void> {
  const scope = selectedScope();
  const request = await vscode.window.showInputBox({
    title: "Start a turn",
    placeHolder: "What will you ask the assistant to do?",
    ignoreFocusOut: true, // the user may go and copy the request from the assistant's panel
  });
  if (request === undefined) {
    return;
  }
  // A selection may be left over from long ago, so it is a limit only if the user says so.
  const anywhere = { label: "Anywhere in the project", location: undefined };
  const title = "Where may the assistant make changes?";
  const limit = scope
    ? await vscode.window.showQuickPick([anywhere, scope], { title, ignoreFocusOut: true })
    : anywhere;
  if (limit) {
    const argument = { request: request.trim() || undefined, selection: limit.location };
    await server.execute("startTurn", argument);
  }
}

async function setRequest(server: Server, node?: TurnNode): Promise<void> {
  const typed = await vscode.window.showInputBox({
    title: "Judge the turn again",
    placeHolder: "What did you ask the assistant to do?",
    value: oneLine(node?.turn.request ?? ""),
    ignoreFocusOut: true,
  });
  const request = typed?.trim();
  if (request) {
    await server.execute("setRequest", { folder: node?.folder.uri, turn: node?.turn.id, request });
  }
}

async function revertArchived(server: Server): Promise<void> {
  const items = server.status.folders.flatMap(({ uri, turns }) =>
    turns
      .flatMap(({ archived }) => archived.filter(({ revertible }) => revertible))
      .map(({ id, message, path }) => ({
        label: inert(unquoted(message)),
        description: inert(path),
        argument: { folder: uri, ids: [id] },
      }))
      .reverse(),
  );
  if (items.length === 0) {
    showBriefly("There is no archived finding to revert");
    return;
  }
  const picked = await vscode.window.showQuickPick(items, { title: "Revert an archived finding" });
  if (picked) {
    await server.execute("revert", picked.argument);
  }
}

async function showReport(server: Server): Promise<void> {
  const items = server.status.folders
    .filter(({ turns }) => turns.length > 0)
    .map(({ uri, name, message }) => ({ label: inert(name), description: inert(message), uri }));
  if (items.length < 2) {
    await server.send("showReport", {});
    return;
  }
  const picked = await vscode.window.showQuickPick(items, { title: "Open the report of a folder" });
  if (picked) {
    await server.send("showReport", { folder: picked.uri });
  }
}

function selectedScope(): { location: Location; label: string; detail: string } | undefined {
  const editor = vscode.window.activeTextEditor;
  if (!editor || editor.selection.isEmpty) {
    return undefined;
  }
  const { uri } = editor.document;
  if (uri.scheme !== "file" || !vscode.workspace.getWorkspaceFolder(uri)) {
    return undefined;
  }
  const { start, end } = editor.selection;
  const [first, last] = [
    start.line + 1,
    Math.max(start.line + 1, end.line + Math.sign(end.character)),
  ];
  const lines = first === last ? `line ${first}` : `lines ${first}–${last}`;
  return {
    location: { uri: uri.toString(), range: { start, end } },
    label: `Only ${lines} of ${inert(vscode.workspace.asRelativePath(uri))}`,
    detail: inert(oneLine(editor.document.getText(editor.selection))),
  };
}

async function newSession(server: Server): Promise<void> {
  const open = openChanges(server.status.folders).length;
  const detail = `${counted(open, "finding")} will no longer be shown. Your files stay as they are.`;
  const confirm = () =>
    vscode.window.showWarningMessage("Start a new session?", { modal: true, detail }, "Start");
  if (open === 0 || (await confirm())) {
    await server.execute("newSession", {});
  }
}
