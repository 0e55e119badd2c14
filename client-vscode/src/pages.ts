/** Read-only editors of plain text. */
import * as vscode from "vscode";

/** Its URIs carry their text as the query. */
const SCHEME = "undrift-page";

export function registerPages(): vscode.Disposable {
  return vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    provideTextDocumentContent: ({ query }) => query,
  });
}

export function pageOf(path: string, text: string): vscode.Uri {
  return vscode.Uri.from({ scheme: SCHEME, path, query: text });
}

export async function showPage(title: string, text: string): Promise<void> {
  await vscode.window.showTextDocument(pageOf(title, text), { preview: true });
}
