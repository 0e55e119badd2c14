/** Signs in the gutter and the ruler, tinted new text, and the old text beside it. */
import * as vscode from "vscode";
import { VERDICTS } from "./changes";
import { isInDiff, type Mark, type Marks, needsOwnLines } from "./marks";

const color = (name: string) => new vscode.ThemeColor(name);

export function registerDecorations(marks: Marks, extension: vscode.Uri): vscode.Disposable {
  const create = (options: vscode.DecorationRenderOptions) =>
    vscode.window.createTextEditorDecorationType({
      rangeBehavior: vscode.DecorationRangeBehavior.ClosedClosed,
      ...options,
    });
  const signs = Object.entries(VERDICTS).map(([verdict, look]) => ({
    verdict,
    type: create({
      gutterIconPath: vscode.Uri.joinPath(extension, "media", "gutter", `${verdict}.svg`),
      overviewRulerColor: color(look.color),
      overviewRulerLane: vscode.OverviewRulerLane.Center,
    }),
  }));
  const label = create({
    isWholeLine: true,
    after: { margin: "0 0 0 1.5em", fontStyle: "italic" },
  });
  // High-contrast themes have borders in the place of these backgrounds.
  const added = create({
    backgroundColor: color("diffEditor.insertedTextBackground"),
    outline: "1px dashed",
    outlineColor: color("diffEditor.insertedTextBorder"),
    borderRadius: "2px",
  });
  const removed = create({
    before: {
      color: color("editorError.foreground"),
      backgroundColor: color("diffEditor.removedTextBackground"),
      textDecoration: "line-through",
      margin: "0 0.3em 0 0",
    },
  });

  const draw = () => {
    for (const editor of vscode.window.visibleTextEditors) {
      const all = marks.in(editor.document.uri);
      for (const { verdict, type } of signs) {
        const own = all.filter((mark) => mark.verdict === verdict).flatMap(({ ranges }) => ranges);
        editor.setDecorations(
          type,
          own.map(({ start }) => new vscode.Range(start, start)),
        );
      }
      // A diff colours all changes alike, so there each is labelled.
      editor.setDecorations(label, isInDiff(editor) ? labelsOf(all) : []);
      const inFull = isInDiff(editor) ? [] : all.filter(({ isInFull }) => isInFull);
      const pieces = inFull.flatMap((mark) => mark.pieces);
      editor.setDecorations(
        added,
        pieces.map(({ range }) => range).filter(({ isEmpty }) => !isEmpty),
      );
      editor.setDecorations(
        removed,
        pieces
          .filter((piece) => piece.old.trim() && !needsOwnLines(piece))
          .map(({ range: { start }, old }) => ({
            range: new vscode.Range(start, start),
            renderOptions: { before: { contentText: old.replace(/\s/g, "\u00a0") } },
          })),
      );
    }
  };
  return vscode.Disposable.from(
    ...signs.map(({ type }) => type),
    label,
    added,
    removed,
    marks.onDidChange(draw),
    vscode.window.onDidChangeVisibleTextEditors(draw),
  );
}

function labelsOf(marks: Mark[]): vscode.DecorationOptions[] {
  const labels = new Map<string, vscode.DecorationOptions>();
  for (const { verdict, ranges } of marks) {
    for (const { start, isEmpty } of ranges) {
      const look = VERDICTS[verdict];
      const contentText = `${isEmpty && start.character === 0 ? "↑ " : ""}${look.name.toLowerCase()}`;
      labels.set(`${start.line} ${contentText}`, {
        range: new vscode.Range(start, start),
        renderOptions: { after: { contentText, color: color(look.color) } },
      });
    }
  }
  return [...labels.values()];
}
