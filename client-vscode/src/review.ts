/** Goes from change to change, and on to the next after each decision. */
import { isDeepStrictEqual } from "node:util";
import * as vscode from "vscode";
import { type Change, isNamed, isOpen, openChanges, type Target, targetOf } from "./changes";
import { type Action, decide, undo } from "./decisions";
import { showDiff, shownFor } from "./diff";
import type { Marks } from "./marks";
import { showBriefly } from "./notify";
import { rangeOf } from "./protocol";
import type { Server } from "./server";
import type { View } from "./view";

/** Where the keyboard is, and should stay. */
export interface Focus {
  inView?: boolean;
}

/** VS Code loads a file within about 200 ms of a write. */
const RELOAD_MS = 1500;

export class Review {
  /** The cursor alone cannot tell apart two changes in one place, or name a deleted file. */
  private last: { target: Target; leftAt: unknown } | undefined;
  private queue: Promise<unknown> = Promise.resolve();
  private readonly deciding = new Set<string>();
  private isHandlingKey = false;

  constructor(
    private readonly server: Server,
    private readonly view: View,
    private readonly marks: Marks,
  ) {}

  /** For a click. Asking the view for its focused row also clicks that row, which must not count. */
  async open(change: Change, focus: Focus): Promise<void> {
    if (!this.isHandlingKey) {
      await this.show(change, focus);
    }
  }

  step(by: 1 | -1, focus: Focus): Promise<void> {
    return this.onKey(async () => {
      const here = (await this.current(focus)) ?? this.last?.target;
      const changes = openChanges(this.server.status.folders);
      const index = changes.findIndex((change) => isNamed(change, here));
      const next = changes.at(index < 0 ? Math.min(by, 0) : (index + by) % changes.length);
      if (next) {
        await this.goTo(next, focus);
      } else {
        showBriefly("Nothing is left to review");
      }
    });
  }

  /** Runs `work` on the change at the cursor, or on the view's focused row. */
  withCurrent(focus: Focus, work: (target: Target) => Promise<void>): Promise<void> {
    return this.onKey(async () => {
      const target = await this.current(focus);
      if (target) {
        await work(target);
      } else {
        showBriefly(focus.inView ? "This row is not a change" : "There is no change at the cursor");
      }
    });
  }

  async decide(action: Action, target: Target, focus: Focus): Promise<void> {
    const key = JSON.stringify(target);
    if (this.deciding.has(key)) {
      return; // the second half of a double click
    }
    this.deciding.add(key);
    try {
      const before = openChanges(this.server.status.folders);
      const index = before.findIndex((change) => isNamed(change, target));
      const versions = new Map(vscode.workspace.textDocuments.map((d) => [d, d.version]));
      const isDone = await decide(this.server, action, target);
      const decided = before[index];
      if (!isDone || !decided || !this.view.isVisible) {
        return;
      }
      const left = openChanges(this.server.status.folders);
      // It does not wander off into an earlier turn.
      const next = [...before.slice(index + 1), ...before.slice(0, index)]
        .filter(({ turn }) => turn === decided.turn)
        .map((old) => left.find((change) => isNamed(change, targetOf(old))))
        .find(Boolean);
      if (next && action === "revert" && decided.files.some(({ uri }) => uri === next.file.uri)) {
        await reloaded(shownFor(next.file), versions);
      }
      if (next) {
        await this.goTo(next, focus);
      }
    } finally {
      this.deciding.delete(key);
    }
  }

  /** Shows the change that came back. */
  undo(focus: Focus): Promise<void> {
    return this.onKey(async () => {
      const before = openChanges(this.server.status.folders).map(targetOf);
      await undo(this.server, {});
      const back = openChanges(this.server.status.folders).find(
        (change) => !before.some((target) => isNamed(change, target)),
      );
      if (back && this.view.isVisible) {
        await this.goTo(back, focus);
      }
    });
  }

  /** Keys that are pressed in quick succession each act on what the one before led to. */
  private onKey(work: () => Promise<void>): Promise<void> {
    const done = this.queue.then(async () => {
      this.isHandlingKey = true;
      await work().finally(() => (this.isHandlingKey = false));
    });
    this.queue = done.catch(() => undefined);
    return done;
  }

  private async current({ inView }: Focus): Promise<Target | undefined> {
    if (inView) {
      const row = await this.view.focusedRow();
      return row?.kind === "change" ? targetOf(row) : undefined;
    }
    if (this.last && isDeepStrictEqual(cursor(), this.last.leftAt)) {
      return this.last.target;
    }
    const editor = vscode.window.activeTextEditor;
    const found = editor ? this.marks.at(editor.document.uri, editor.selection.active) : [];
    return (found.find(isOpen) ?? found[0])?.target;
  }

  private async goTo(change: Change, focus: Focus): Promise<void> {
    await this.view.reveal(change, { focus: focus.inView === true });
    await this.show(change, focus);
  }

  private async show(change: Change, { inView }: Focus): Promise<void> {
    const { start } = rangeOf(change.finding.range);
    const options = { selection: new vscode.Range(start, start), preserveFocus: inView };
    const target = targetOf(change);
    this.marks.highlight(target);
    try {
      await (change.file.deleted || change.file.office
        ? showDiff(this.server, change, options)
        : vscode.commands.executeCommand(
            "vscode.open",
            vscode.Uri.parse(change.file.uri),
            options,
          ));
    } finally {
      this.last = { target, leftAt: cursor() };
    }
  }
}

function cursor(): unknown {
  const editor = vscode.window.activeTextEditor;
  const at = editor?.selection.active;
  return [editor?.document.uri.toString(), at?.line, at?.character];
}

/** The server's positions are in the reverted text, which an open document may not have yet. */
async function reloaded(
  uri: vscode.Uri,
  versions: Map<vscode.TextDocument, number>,
): Promise<void> {
  const name = uri.toString();
  const isOld = ([document, version]: [vscode.TextDocument, number]) =>
    document.uri.toString() === name && document.version === version && !document.isClosed;
  const deadline = Date.now() + RELOAD_MS;
  while ([...versions].some(isOld) && Date.now() < deadline) {
    await new Promise((resume) => setTimeout(resume, 20));
  }
}
