/** Read-only editors of plain text. */
import * as vscode from "vscode";

/** Its URIs carry their text as the query. */
const SCHEME = "undrift-page";

export function registerPages(): vscode.Disposable {
  return vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    provideTextDocumentContent: ({ query }) => query,
  });
}

export async function showPage(title: string, text: string): Promise<void> {
  const uri = vscode.Uri.from({ scheme: SCHEME, path: title, query: text });
  await vscode.window.showTextDocument(uri, { preview: true });
}
