/** A file side by side with its snapshot. */
import { posix, relative, sep } from "node:path";
import * as vscode from "vscode";
import { type FileNode, findingsIn } from "./nodes";
import type { Folder, SnapshotParams } from "./protocol";
import type { Server } from "./server";

/** Its URIs carry the request for their text as the query. With no query, the text is empty. */
const SCHEME = "undrift-snapshot";

export function registerSnapshots(server: Server): vscode.Disposable {
  return vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    provideTextDocumentContent: async ({ query }) =>
      query ? ((await server.snapshotText(JSON.parse(query) as SnapshotParams)) ?? "") : "",
  });
}

export async function showDiff(
  server: Server,
  { folder, turn, file }: Omit<FileNode, "kind">,
): Promise<void> {
  const params: SnapshotParams = { uri: file.uri, turn: turn.id, folder: folder.uri };
  const current = vscode.Uri.parse(file.uri);
  const empty = vscode.Uri.from({ scheme: SCHEME, path: current.path });
  const name = posix.basename(file.path);
  // Asking first also turns a failure into a message instead of a broken editor.
  const hadText = (await server.snapshotText(params)) !== null;
  if (!hadText && file.deleted) {
    throw new Error(`${name} was deleted, and its snapshot has no text to show`);
  }
  await vscode.commands.executeCommand(
    "vscode.diff",
    hadText ? empty.with({ query: JSON.stringify(params) }) : empty,
    file.deleted ? empty : current,
    `${name} (${hadText ? "snapshot" : "absent or binary"} ↔ ${file.deleted ? "deleted" : "now"})`,
  );
}

/** Compares with the latest turn that has a finding in the file, or else with the latest turn. */
export async function showDiffOfActiveFile(server: Server): Promise<void> {
  const { folders } = server.status;
  const uri = vscode.window.activeTextEditor?.document.uri;
  const root = uri?.scheme === "file" ? vscode.workspace.getWorkspaceFolder(uri)?.uri : undefined;
  if (!uri || !root) {
    throw new Error("open a file of the workspace to compare it with its snapshot");
  }
  const flagged = findingsIn(folders).find(({ file }) => isSame(file.uri, uri));
  const folder = nearest(folders, root);
  const turn = folder?.turns.at(-1);
  if (!folder || !turn) {
    throw new Error("there is no snapshot to compare with until a turn has started");
  }
  const file = { uri: uri.toString(), path: uri.path, deleted: false, findings: [] };
  await showDiff(server, flagged ?? { folder, turn, file });
}

/** The server lists only one of the folders that share a git repository. */
function nearest(folders: Folder[], root: vscode.Uri): Folder | undefined {
  const distance = ({ uri }: Folder) => {
    const steps = relative(root.fsPath, vscode.Uri.parse(uri).fsPath).split(sep);
    return isSame(uri, root) ? -1 : steps.filter((step) => step === "..").length;
  };
  return folders.toSorted((a, b) => distance(a) - distance(b))[0];
}

/** The server and VS Code escape different characters in a URI. */
function isSame(serverUri: string, uri: vscode.Uri): boolean {
  return vscode.Uri.parse(serverUri).toString() === uri.toString();
}
