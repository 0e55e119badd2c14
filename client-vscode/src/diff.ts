/** A file side by side with its snapshot. */
import { posix } from "node:path";
import * as vscode from "vscode";
import { type FileNode, findingsIn } from "./nodes";
import type { SnapshotParams } from "./protocol";
import type { Server } from "./server";

/** Its URIs carry the request for their text as the query. With no query, the text is empty. */
const SCHEME = "undrift-snapshot";

export function registerSnapshots(server: Server): vscode.Disposable {
  return vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    provideTextDocumentContent: async ({ query }) =>
      query ? ((await server.snapshotText(JSON.parse(query) as SnapshotParams)) ?? "") : "",
  });
}

export async function showDiff({ folder, turn, file }: Omit<FileNode, "kind">): Promise<void> {
  const params: SnapshotParams = { uri: file.uri, turn: turn.id, folder: folder.uri };
  const current = vscode.Uri.parse(file.uri);
  const empty = vscode.Uri.from({ scheme: SCHEME, path: current.path });
  const snapshot = empty.with({ query: JSON.stringify(params) });
  // Asking first turns a binary or lost snapshot into a message instead of a broken editor.
  await vscode.workspace.openTextDocument(snapshot);
  const title = `${posix.basename(file.path)} (snapshot ↔ ${file.deleted ? "deleted" : "now"})`;
  await vscode.commands.executeCommand(
    "vscode.diff",
    snapshot,
    file.deleted ? empty : current,
    title,
  );
}

/** Compares with the latest turn that has a finding in the file, or else with the latest turn. */
export async function showDiffOfActiveFile({ status }: Server): Promise<void> {
  const uri = vscode.window.activeTextEditor?.document.uri;
  const root = uri?.scheme === "file" ? vscode.workspace.getWorkspaceFolder(uri)?.uri : undefined;
  if (!uri || !root) {
    throw new Error("open a file of the workspace to compare it with its snapshot");
  }
  const flagged = findingsIn(status.folders).find(({ file }) => isSame(file.uri, uri));
  const folder = status.folders.find((candidate) => isSame(candidate.uri, root));
  const turn = folder?.turns.at(-1);
  if (!folder || !turn) {
    throw new Error("there is no snapshot to compare with until a turn has started");
  }
  const file = { uri: uri.toString(), path: uri.path, deleted: false, findings: [] };
  await showDiff(flagged ?? { folder, turn, file });
}

/** The server and VS Code escape different characters in a URI. */
function isSame(serverUri: string, uri: vscode.Uri): boolean {
  return vscode.Uri.parse(serverUri).toString() === uri.toString();
}
