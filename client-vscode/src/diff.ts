/** Files side by side with their snapshots. */
import { existsSync } from "node:fs";
import { posix } from "node:path";
import * as vscode from "vscode";
import type { HandleDiagnosticsSignature } from "vscode-languageclient";
import { type Change, openChanges } from "./changes";
import type { TurnNode } from "./nodes";
import { showBriefly } from "./notify";
import type { SnapshotParams } from "./protocol";
import type { Server } from "./server";

/** Its URIs carry the request for their text as the query. With no query, the text is empty. */
const SCHEME = "undrift-snapshot";

export function registerSnapshots(server: Server): vscode.Disposable {
  return vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    provideTextDocumentContent: async ({ query }) => {
      if (!query) {
        return "";
      }
      const params = JSON.parse(query) as SnapshotParams;
      const turn = params.turn ?? flaggedIn(server, vscode.Uri.parse(params.uri))?.turn.id;
      return (await server.snapshotText({ ...params, turn })).text ?? "";
    },
  });
}

/** A deleted file's problems go to its snapshot, since the file itself cannot be opened. */
export function handleDiagnostics(
  uri: vscode.Uri,
  diagnostics: vscode.Diagnostic[],
  next: HandleDiagnosticsSignature,
): void {
  const exists = existsSync(uri.fsPath);
  next(uri, exists ? diagnostics : []);
  next(snapshotOf({ uri: uri.toString() }), exists ? [] : diagnostics);
}

export function showDiff(
  server: Server,
  { folder, turn, file }: Change,
  options?: vscode.TextDocumentShowOptions,
): Promise<void> {
  return compare(server, { uri: file.uri, turn: turn.id, folder: folder.uri }, file, options);
}

/** Compares with the latest turn that has a finding in the file, or else with the latest turn. */
export async function showDiffOfActiveFile(server: Server): Promise<void> {
  const uri = vscode.window.activeTextEditor?.document.uri;
  if (uri?.scheme !== "file") {
    throw new Error("open a file of the workspace to compare it with its snapshot");
  }
  const flagged = flaggedIn(server, uri);
  const params = { uri: uri.toString(), turn: flagged?.turn.id, folder: flagged?.folder.uri };
  await compare(server, params, { deleted: false });
}

/** All the files of a turn in one editor. By default, the latest turn that changed any. */
export async function showTurn(server: Server, node?: TurnNode): Promise<void> {
  const listed = await server.send("listChanges", {
    folder: node?.folder.uri,
    turn: node?.turn.id,
  });
  if (!listed.ok) {
    return;
  }
  const { folder, turn, number, files } = listed;
  const sides = files.map(({ uri, deleted }) => {
    const file = vscode.Uri.parse(uri);
    return [file, snapshotOf({ uri, turn, folder }), deleted ? undefined : file];
  });
  if (sides.length > 0) {
    await vscode.commands.executeCommand("vscode.changes", `Turn ${number}`, sides);
  } else {
    showBriefly(`Turn ${number} changed no file`);
  }
}

async function compare(
  server: Server,
  params: SnapshotParams,
  { deleted }: { deleted: boolean },
  options?: vscode.TextDocumentShowOptions,
): Promise<void> {
  const current = vscode.Uri.parse(params.uri);
  const empty = vscode.Uri.from({ scheme: SCHEME, path: current.path });
  const name = posix.basename(current.path);
  // Asking first also turns a failure into a message instead of a broken editor.
  const { turn, content } = await server.snapshotText(params);
  if (content !== "text" && content !== "absent") {
    // An empty left side would say that all of the file is new.
    const cause = content === "binary" ? "was a binary file" : "is not in the snapshot";
    throw new Error(`${name} ${cause}, so there is no text to compare with`);
  }
  const hadText = content === "text";
  await vscode.commands.executeCommand(
    "vscode.diff",
    hadText ? snapshotOf({ ...params, turn }) : empty,
    deleted ? empty : current,
    `${name} (${hadText ? "snapshot" : "absent"} ↔ ${deleted ? "deleted" : "now"})`,
    options,
  );
}

function snapshotOf(params: SnapshotParams): vscode.Uri {
  const { path } = vscode.Uri.parse(params.uri);
  return vscode.Uri.from({ scheme: SCHEME, path, query: JSON.stringify(params) });
}

function flaggedIn(server: Server, uri: vscode.Uri): Change | undefined {
  // The server and VS Code escape different characters in a URI.
  return openChanges(server.status.folders).find(({ files }) =>
    files.some((file) => vscode.Uri.parse(file.uri).toString() === uri.toString()),
  );
}
