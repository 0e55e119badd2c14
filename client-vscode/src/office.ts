/** Word, Excel and PowerPoint files as read-only text, since an editor cannot show the files. */
import * as vscode from "vscode";
import type { Marks } from "./marks";
import type { SnapshotParams } from "./protocol";
import type { Server } from "./server";

/** Its URIs carry their request as the query. With a turn, the text is that from before it. */
export const OFFICE = "undrift-office";

const UNREADABLE = "This version cannot be shown: it is encrypted, damaged or too large.";

export function officeTextOf({ uri, turn, folder }: SnapshotParams): vscode.Uri {
  // The server and VS Code escape different characters in a URI.
  const file = vscode.Uri.parse(uri);
  const query = JSON.stringify({ uri: file.toString(), turn, folder });
  return vscode.Uri.from({ scheme: OFFICE, path: asText(file.path), query });
}

/**
 * An extension that shows Office files would take over any editor with their suffix. The manifest
 * gives this ending wrapped lines without numbers, which could be taken for those of rows.
 */
export function asText(path: string): string {
  return `${path} (as text)`;
}

export function fileOf(text: vscode.Uri): vscode.Uri {
  return vscode.Uri.parse((JSON.parse(text.query) as SnapshotParams).uri);
}

export function registerOfficeTexts(server: Server, marks: Marks): vscode.Disposable {
  const outdated = new vscode.EventEmitter<vscode.Uri>();
  const refresh = () => {
    for (const { uri } of vscode.workspace.textDocuments) {
      if (uri.scheme === OFFICE) {
        outdated.fire(uri);
      }
    }
  };
  const provideTextDocumentContent = async (uri: vscode.Uri) => {
    const params = JSON.parse(uri.query) as SnapshotParams;
    if (params.turn !== undefined) {
      const { content, text } = await server.snapshotText(params);
      return text ?? (content === "absent" ? "" : UNREADABLE);
    }
    const { text, folder, changes } = await server.officeText(params);
    marks.set({ uri: uri.toString(), folder, note: null, changes });
    return text ?? UNREADABLE;
  };
  return vscode.Disposable.from(
    outdated,
    vscode.workspace.registerTextDocumentContentProvider(OFFICE, {
      onDidChange: outdated.event,
      provideTextDocumentContent,
    }),
    server.onStatus(refresh),
    // A save in Word or Excel may leave the status as it was.
    vscode.window.onDidChangeWindowState(({ focused }) => {
      if (focused) {
        refresh();
      }
    }),
    // The marks came before the text that they are for.
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      if (document.uri.scheme === OFFICE) {
        marks.redraw();
      }
    }),
  );
}
