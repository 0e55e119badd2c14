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
      query ? ((await server.snapshotText(JSON.parse(query) as SnapshotParams)).text ?? "") : "",
  });
}

export function showDiff(
  server: Server,
  { folder, turn, file }: Omit<FileNode, "kind">,
): Promise<void> {
  return compare(server, { uri: file.uri, turn: turn.id, folder: folder.uri }, file);
}

/** Compares with the latest turn that has a finding in the file, or else with the latest turn. */
export async function showDiffOfActiveFile(server: Server): Promise<void> {
  const uri = vscode.window.activeTextEditor?.document.uri;
  if (uri?.scheme !== "file") {
    throw new Error("open a file of the workspace to compare it with its snapshot");
  }
  const flagged = findingsIn(server.status.folders).find(({ file }) => isSame(file.uri, uri));
  await (flagged
    ? showDiff(server, flagged)
    : compare(server, { uri: uri.toString() }, { deleted: false }));
}

async function compare(
  server: Server,
  params: SnapshotParams,
  { deleted }: { deleted: boolean },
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
    hadText ? empty.with({ query: JSON.stringify({ ...params, turn }) }) : empty,
    deleted ? empty : current,
    `${name} (${hadText ? "snapshot" : "absent"} ↔ ${deleted ? "deleted" : "now"})`,
  );
}

/** The server and VS Code escape different characters in a URI. */
function isSame(serverUri: string, uri: vscode.Uri): boolean {
  return vscode.Uri.parse(serverUri).toString() === uri.toString();
}
