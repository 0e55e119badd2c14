/**
 * Shows lost lines where they stood. A comment thread is the stable API's only way to make room.
 * The manifest's default for `comments.openView` keeps these from opening the Comments panel.
 */
import * as vscode from "vscode";
import { unquoted, VERDICTS } from "./changes";
import { excerptOf, withActions } from "./hover";
import { isInDiff, type Mark, type Marks, needsOwnLines, type Piece } from "./marks";
import { inert } from "./text";

/** More would bury the code. The diff has them all. */
const MOST_BLOCKS = 20;
const END_OF_LINE = 2 ** 20;

export function registerLostLines(marks: Marks): vscode.Disposable {
  const controller = vscode.comments.createCommentController("undrift", "undrift");
  let threads = new Map<string, vscode.CommentThread>();

  const draw = () => {
    const old = threads;
    threads = new Map();
    const editors = vscode.window.visibleTextEditors.filter((editor) => !isInDiff(editor));
    for (const uri of new Set(editors.map(({ document }) => document.uri))) {
      const blocks = marks
        .in(uri)
        .filter(({ isInFull }) => isInFull)
        .flatMap((mark) => mark.pieces.filter(needsOwnLines).map((piece) => ({ mark, piece })));
      for (const { mark, piece } of blocks.slice(0, MOST_BLOCKS)) {
        const key = JSON.stringify([uri.toString(), mark.id, mark.verdict, mark.message, piece]);
        threads.set(key, threads.get(key) ?? old.get(key) ?? create(controller, uri, mark, piece));
        old.delete(key);
      }
    }
    old.forEach((thread) => {
      thread.dispose();
    });
  };
  return vscode.Disposable.from(
    controller,
    marks.onDidChange(draw),
    vscode.window.onDidChangeVisibleTextEditors(draw),
  );
}

function create(
  controller: vscode.CommentController,
  uri: vscode.Uri,
  mark: Mark,
  { range: { start }, old }: Piece,
): vscode.CommentThread {
  // A thread opens below its line.
  const at = start.character === 0 && start.line > 0 ? start.translate(-1, END_OF_LINE) : start;
  const body = withActions(mark, excerptOf(old));
  const author = { name: VERDICTS[mark.verdict].name };
  const comment = { body, author, mode: vscode.CommentMode.Preview };
  const thread = controller.createCommentThread(uri, new vscode.Range(at, at), [comment]);
  thread.label = inert(unquoted(mark.message));
  thread.canReply = false;
  thread.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
  return thread;
}
