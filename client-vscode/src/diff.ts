/** Files side by side with their snapshots. */
import { existsSync } from "node:fs";
import { posix } from "node:path";
import * as vscode from "vscode";
import type { HandleDiagnosticsSignature } from "vscode-languageclient";
import { type Change, openChanges } from "./changes";
import type { TurnNode } from "./nodes";
import { showBriefly } from "./notify";
import { fileOf, OFFICE, officeTextOf } from "./office";
import type { File, SnapshotParams } from "./protocol";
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

/** A deleted file's problems go to its snapshot, and an Office file's to its text. */
export function handleDiagnostics(
  uri: vscode.Uri,
  diagnostics: vscode.Diagnostic[],
  next: HandleDiagnosticsSignature,
): void {
  const exists = existsSync(uri.fsPath);
  const office = diagnostics.some((each) => (each as { data?: Partial<File> }).data?.office);
  const params = { uri: uri.toString() };
  next(uri, exists && !office ? diagnostics : []);
  next(officeTextOf(params), exists && office ? diagnostics : []);
  next(snapshotOf(params), exists ? [] : diagnostics);
}

/** The document that an editor shows for a file as it is now. */
export function shownFor({ uri, office }: Pick<File, "uri" | "office">): vscode.Uri {
  return office ? officeTextOf({ uri }) : vscode.Uri.parse(uri);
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
  const shown = vscode.window.activeTextEditor?.document.uri;
  const office = shown?.scheme === OFFICE;
  const uri = office ? fileOf(shown) : shown;
  if (uri?.scheme !== "file") {
    throw new Error("open a file of the workspace to compare it with its snapshot");
  }
  const flagged = flaggedIn(server, uri);
  const params = { uri: uri.toString(), turn: flagged?.turn.id, folder: flagged?.folder.uri };
  await compare(server, params, { deleted: false, office });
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
  const sides = files.map(({ uri, deleted, office }) => [
    vscode.Uri.parse(uri),
    (office ? officeTextOf : snapshotOf)({ uri, turn, folder }),
    deleted ? undefined : shownFor({ uri, office }),
  ]);
  if (sides.length > 0) {
    await vscode.commands.executeCommand("vscode.changes", `Turn ${number}`, sides);
  } else {
    showBriefly(`Turn ${number} changed no file`);
  }
}

async function compare(
  server: Server,
  params: SnapshotParams,
  { deleted, office }: Pick<File, "deleted" | "office">,
  options?: vscode.TextDocumentShowOptions,
): Promise<void> {
  const current = shownFor({ uri: params.uri, office });
  const empty = vscode.Uri.from({ scheme: SCHEME, path: current.path });
  const name = posix.basename(vscode.Uri.parse(params.uri).path);
  // Asking first also turns a failure into a message instead of a broken editor.
  const { turn, content } = await server.snapshotText(params);
  if (content !== "text" && content !== "absent" && !office) {
    // An empty left side would say that all of the file is new.
    const cause = content === "binary" ? "was a binary file" : "is not in the snapshot";
    throw new Error(`${name} ${cause}, so there is no text to compare with`);
  }
  const hadText = content !== "absent";
  await vscode.commands.executeCommand(
    "vscode.diff",
    hadText ? (office ? officeTextOf : snapshotOf)({ ...params, turn }) : empty,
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
