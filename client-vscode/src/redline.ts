/** A read-only copy of a file with the old words struck out among the new, so that prose can wrap. */
import * as vscode from "vscode";
import type { Marks } from "./marks";
import { rangeOf } from "./protocol";

/** Its URIs carry the file's as the query. */
export const REDLINE = "undrift-redline";

type Offsets = [start: number, end: number];

export async function showRedline(file = vscode.window.activeTextEditor?.document.uri) {
  if (file?.scheme !== "file") {
    throw new Error("open a file of the workspace to see it as a redline");
  }
  const path = file.path.replace(/(\.[^./]+)?$/, " (redline)$1");
  await vscode.window.showTextDocument(
    vscode.Uri.from({ scheme: REDLINE, path, query: file.toString() }),
  );
}

export function registerRedlines(marks: Marks): vscode.Disposable {
  const outdated = new vscode.EventEmitter<vscode.Uri>();
  const struck = vscode.window.createTextEditorDecorationType({
    color: new vscode.ThemeColor("editorError.foreground"),
    backgroundColor: new vscode.ThemeColor("diffEditor.removedTextBackground"),
    textDecoration: "line-through",
    after: { contentText: "\u200b", margin: "0 0.15em" },
  });

  /** Gives each redline its file's marks, so that it has the same signs, hover and keys. */
  const draw = async (editor: vscode.TextEditor) => {
    const { document } = editor;
    const { text, removed, moved, source } = await redlineOf(marks, document.uri);
    if (text !== document.getText()) {
      outdated.fire(document.uri); // This is called again once the text has followed.
      return;
    }
    const between = ([start, end]: Offsets) =>
      new vscode.Range(document.positionAt(start), document.positionAt(end));
    editor.setDecorations(struck, removed.map(between));
    const changes = (source?.changes ?? []).map((change) => ({
      ...change,
      ranges: change.ranges.map((range) => between(moved(rangeOf(range), "with old"))),
      pieces: change.pieces.map(({ range }) => ({
        range: between(moved(rangeOf(range))),
        old: "",
      })),
    }));
    marks.set({
      uri: document.uri.toString(),
      folder: source?.folder ?? null,
      note: null,
      changes,
    });
  };
  const drawAll = () =>
    Promise.allSettled(
      vscode.window.visibleTextEditors.filter((e) => e.document.uri.scheme === REDLINE).map(draw),
    );
  return vscode.Disposable.from(
    outdated,
    struck,
    vscode.workspace.registerTextDocumentContentProvider(REDLINE, {
      onDidChange: outdated.event,
      provideTextDocumentContent: async (uri) => (await redlineOf(marks, uri)).text,
    }),
    marks.onDidReceive(drawAll),
    vscode.window.onDidChangeVisibleTextEditors(drawAll),
    vscode.workspace.onDidChangeTextDocument(
      ({ document }) => document.uri.scheme === REDLINE && drawAll(),
    ),
  );
}

async function redlineOf(marks: Marks, uri: vscode.Uri) {
  // The server marks only open files.
  const file = await vscode.workspace.openTextDocument(vscode.Uri.parse(uri.query));
  const source = marks.sentFor(file.uri);
  const lineEnd = file.eol === vscode.EndOfLine.CRLF ? "\r\n" : "\n";
  const olds = (source?.changes ?? [])
    .flatMap(({ pieces }) => pieces)
    .map(({ range, old }) => ({
      at: file.offsetAt(rangeOf(range).start),
      old: old.replaceAll("\n", lineEnd),
    }))
    .sort((a, b) => a.at - b.at);
  const now = file.getText();
  const removed: Offsets[] = [];
  let [text, copied] = ["", 0];
  for (const { at, old } of olds) {
    text += now.slice(copied, at) + old;
    removed.push([
      text.length - old.length,
      text.length - (old.endsWith(lineEnd) ? lineEnd.length : 0),
    ]);
    copied = at;
  }
  const shifted = (offset: number, upTo: number) =>
    olds.reduce((sum, { at, old }) => sum + (at <= upTo ? old.length : 0), offset);
  const moved = (range: vscode.Range, extent?: "with old"): Offsets => {
    const [start, end] = [file.offsetAt(range.start), file.offsetAt(range.end)];
    return [
      shifted(start, extent ? start - 1 : start),
      shifted(end, extent ? end : Math.max(start, end - 1)),
    ];
  };
  return { text: text + now.slice(copied), removed, moved, source };
}
