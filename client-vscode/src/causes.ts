/**
 * Tells the server what caused each change to a buffer.
 *
 * The change event does not say. Typing is followed by a selection event from the keyboard, any
 * edit is followed by the document turning dirty, and a reload is followed by neither. Deleting
 * and replacing leave no such sign, so they are known by their shape and by where the cursor is.
 */
import * as vscode from "vscode";
import type { ChangeCause } from "./protocol";
import type { Server } from "./server";

/** Those events follow within about 10 ms, and the server waits for 200. */
const FOLLOW_UP_MS = 80;

export function registerChangeCauses(server: Server): vscode.Disposable {
  const pending = new Map<
    vscode.TextDocument,
    { report: ChangeCause; timer: NodeJS.Timeout; isByHand: boolean }
  >();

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
        isByHand: isByHand(document, contentChanges),
      });
    }
    const change = pending.get(document);
    if (reason !== undefined) {
      settle(document, "unknown"); // undo or redo
    } else if (change && document.isDirty) {
      change.report.cause = change.isByHand ? "typing" : "unknown";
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

/** The editor's selections are still those from before the changes. */
function isByHand(
  document: vscode.TextDocument,
  changes: readonly vscode.TextDocumentContentChangeEvent[],
): boolean {
  const editor = vscode.window.activeTextEditor;
  if (editor?.document !== document || !vscode.window.state.focused) {
    return false;
  }
  const deletesAtCursor = ({ range, text }: vscode.TextDocumentContentChangeEvent) =>
    text === "" &&
    editor.selections.some(
      (own) =>
        own.intersection(range) &&
        range.end.line - range.start.line <= own.end.line - own.start.line + 1,
    );
  // Find selects a match, and Replace gives every match the same text.
  const replacesMatches =
    changes.every(({ range, text }) => range.isSingleLine && text === changes[0]?.text) &&
    changes.some(
      ({ range, text }) =>
        !range.isEmpty && range.isEqual(editor.selection) && !text.includes("\n"),
    );
  return changes.every(deletesAtCursor) || replacesMatches;
}
