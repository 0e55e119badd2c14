/** The changes in each open file, as the server last sent them, and which of them to show in full. */
import * as vscode from "vscode";
import { isOpen, type Target } from "./changes";
import { type FileMarks, type MarkedChange, rangeOf } from "./protocol";
import type { Server } from "./server";
import type { View } from "./view";

export interface Piece {
  range: vscode.Range;
  old: string;
}

export interface Mark extends Omit<MarkedChange, "ranges" | "pieces"> {
  target: Target;
  ranges: vscode.Range[];
  pieces: Piece[];
  /** If not, it has only its sign in the gutter and its hover. */
  isInFull: boolean;
}

/** Text beside the code does not wrap, so a longer one gets lines of its own. */
const LONGEST_INLINE = 40;

export class Marks {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly received = new vscode.EventEmitter<void>();
  /** The changes that come from the server. */
  readonly onDidReceive = this.received.event;
  private readonly files = new Map<string, FileMarks>();
  private highlighted: Target | undefined;
  private readonly subscriptions: vscode.Disposable;

  constructor(
    server: Server,
    private readonly view: View,
  ) {
    this.subscriptions = vscode.Disposable.from(
      this.changed,
      this.received,
      server.onMarks((marks) => {
        this.set(marks);
        this.received.fire();
      }),
      server.onStatus(({ folders }) => {
        if (folders.length === 0) {
          this.files.clear();
          this.changed.fire();
        }
      }),
      view.onDidChangeVisibility(() => {
        this.highlight(undefined);
      }),
    );
  }

  set(marks: FileMarks): void {
    const name = vscode.Uri.parse(marks.uri).toString();
    if (marks.folder === null) {
      this.files.delete(name);
    } else {
      this.files.set(name, marks);
    }
    this.changed.fire();
  }

  /** Shows this change in full, even if it was requested or kept. */
  highlight(target: Target | undefined): void {
    this.highlighted = target;
    this.changed.fire();
  }

  redraw(): void {
    this.changed.fire();
  }

  sentFor(uri: vscode.Uri): FileMarks | undefined {
    return this.files.get(uri.toString());
  }

  in(uri: vscode.Uri): Mark[] {
    const { folder, changes = [] } = this.sentFor(uri) ?? {};
    return changes.map((change) => ({
      ...change,
      target: { folder: folder ?? "", ids: [change.id] },
      ranges: change.ranges.map(rangeOf),
      pieces: change.pieces.map(({ range, old }) => ({ range: rangeOf(range), old })),
      isInFull:
        uri.scheme !== "file" ||
        change.verdict === "unrequested" ||
        (this.view.isVisible && (isOpen(change) || this.highlighted?.ids[0] === change.id)),
    }));
  }

  /** Those at this very position, or else those on its line. */
  at(uri: vscode.Uri, position: vscode.Position): Mark[] {
    const { line } = position;
    const onLine = this.in(uri).filter(({ ranges }) =>
      ranges.some(({ start, end }) => start.line <= line && line <= end.line),
    );
    const exact = onLine.filter(({ ranges }) => ranges.some((range) => range.contains(position)));
    return exact.length > 0 ? exact : onLine;
  }

  dispose(): void {
    this.subscriptions.dispose();
  }
}

export function needsOwnLines({ old }: Piece): boolean {
  return old.trim() !== "" && (old.includes("\n") || old.length > LONGEST_INLINE);
}

/** A side of a diff editor has no column, and shows the old text by itself. */
export function isInDiff(editor: vscode.TextEditor): boolean {
  return editor.viewColumn === undefined;
}
