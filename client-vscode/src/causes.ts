/**
 * Tells the server what caused each change to a buffer.
 *
 * The change event does not say. Typing is followed by a selection event from the keyboard, any
 * edit is followed by the document turning dirty, and a reload is followed by neither.
 */
import * as vscode from "vscode";
import type { ChangeCause } from "./protocol";
import type { Server } from "./server";

/** Those events follow within about 10 ms, and the server waits for 200. */
const FOLLOW_UP_MS = 80;

export function registerChangeCauses(server: Server): vscode.Disposable {
  const pending = new Map<vscode.TextDocument, { report: ChangeCause; timer: NodeJS.Timeout }>();

  const settle = (document: vscode.TextDocument, cause?: ChangeCause["cause"]) => {
    const change = pending.get(document);
    if (change) {
      clearTimeout(change.timer);
      pending.delete(document);
      server.reportCause({ ...change.report, cause: cause ?? change.report.cause });
    }
  };

  const onChange = ({ document, contentChanges, reason }: vscode.TextDocumentChangeEvent) => {
    if (document.uri.scheme !== "file") {
      return;
    }
    if (contentChanges.length > 0) {
      settle(document);
      pending.set(document, {
        report: { uri: document.uri.toString(), version: document.version, cause: "reload" },
        timer: setTimeout(settle, FOLLOW_UP_MS, document),
      });
    }
    const change = pending.get(document);
    if (reason !== undefined) {
      settle(document, "unknown"); // undo or redo
    } else if (change && document.isDirty) {
      change.report.cause = "unknown";
    }
  };

  return vscode.Disposable.from(
    vscode.workspace.onDidChangeTextDocument(onChange),
    vscode.window.onDidChangeTextEditorSelection(({ textEditor, kind }) => {
      if (kind === vscode.TextEditorSelectionChangeKind.Keyboard) {
        settle(textEditor.document, "typing");
      }
    }),
    new vscode.Disposable(() => {
      pending.forEach(({ timer }) => {
        clearTimeout(timer);
      });
    }),
  );
}
