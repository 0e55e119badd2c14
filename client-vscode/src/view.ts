/** The side view. While it can be seen, the user is reviewing. */
import * as vscode from "vscode";
import { type Change, openChanges } from "./changes";
import { childrenOf, type Node, parentOf, rootsOf } from "./nodes";
import { itemOf } from "./rows";
import type { Server } from "./server";

export class View {
  private readonly changed = new vscode.EventEmitter<undefined>();
  private readonly tree: vscode.TreeView<Node>;
  private readonly subscriptions: vscode.Disposable;
  readonly onDidChangeVisibility: vscode.Event<unknown>;

  constructor(private readonly server: Server) {
    this.tree = vscode.window.createTreeView<Node>("undrift.findings", {
      treeDataProvider: {
        onDidChangeTreeData: this.changed.event,
        getChildren: (node) => (node ? childrenOf(server, node) : rootsOf(server.status)),
        getParent: (node) => parentOf(server.status, node),
        getTreeItem: itemOf,
      },
    });
    this.onDidChangeVisibility = this.tree.onDidChangeVisibility;
    this.subscriptions = vscode.Disposable.from(
      this.tree,
      this.changed,
      server.onStatus(() => {
        this.draw();
      }),
      this.tree.onDidChangeVisibility(({ visible }) =>
        vscode.commands.executeCommand("setContext", "undrift.reviewing", visible),
      ),
    );
    void vscode.commands.executeCommand("setContext", "undrift.reviewing", this.tree.visible);
  }

  get isVisible(): boolean {
    return this.tree.visible;
  }

  /** The row that has the keyboard. Arrow keys move without selecting, and the API tells only that. */
  async focusedRow(): Promise<Node | undefined> {
    await vscode.commands.executeCommand("list.selectAndPreserveFocus");
    return this.tree.selection[0];
  }

  async reveal(change: Change, options: { focus: boolean }): Promise<void> {
    // It fails if the row has gone in the meantime.
    await this.tree.reveal({ ...change, kind: "change" }, options).then(undefined, () => undefined);
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private draw(): void {
    const { state, message, count, toReview, folders } = this.server.status;
    void vscode.commands.executeCommand("setContext", "undrift.state", state);
    this.tree.badge = { value: count + toReview, tooltip: message };
    const modifier = process.platform === "darwin" ? "⌃⌥" : "Alt+";
    const keys = `${modifier}J next, K back, Y keep, N revert`;
    const hint = openChanges(folders).length > 0 ? keys : undefined;
    this.tree.message = state === "failed" ? `undrift is not working: ${message}` : hint;
    this.changed.fire(undefined);
  }
}
