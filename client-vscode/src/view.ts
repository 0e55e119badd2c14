/** The side view. Its labels and tooltips are plain strings, which VS Code shows as they are. */
import { posix } from "node:path";
import * as vscode from "vscode";
import { childrenOf, type FileNode, type FindingNode, type Node, rootsOf } from "./nodes";
import type { Finding } from "./protocol";
import type { Server } from "./server";
import { counted, oneLine } from "./text";

type Look = Partial<vscode.TreeItem>;

const SEVERITY_COLORS: Record<Finding["severity"], string> = {
  error: "problemsErrorIcon.foreground",
  warning: "problemsWarningIcon.foreground",
  info: "problemsInfoIcon.foreground",
};

export function registerView(server: Server): vscode.Disposable {
  const changed = new vscode.EventEmitter<undefined>();
  const view = vscode.window.createTreeView<Node>("undrift.findings", {
    treeDataProvider: {
      onDidChangeTreeData: changed.event,
      getChildren: (node) => (node ? childrenOf(node) : rootsOf(server.status.folders)),
      getTreeItem: itemOf,
    },
  });
  const listener = server.onStatus(({ state, count }) => {
    void vscode.commands.executeCommand("setContext", "undrift.state", state);
    view.badge = { value: count, tooltip: counted(count, "unrequested change") };
    changed.fire(undefined);
  });
  return vscode.Disposable.from(listener, view, changed);
}

function itemOf(node: Node): vscode.TreeItem {
  const { Expanded, None } = vscode.TreeItemCollapsibleState;
  const item = new vscode.TreeItem("", childrenOf(node).length > 0 ? Expanded : None);
  return Object.assign(item, lookOf(node), { id: idOf(node) });
}

/** Stable across updates, so that what the user collapsed or selected stays so. */
function idOf(node: Node): string {
  return JSON.stringify([
    node.folder.uri,
    "turn" in node && node.turn.id,
    "file" in node && node.file.path,
    "finding" in node && node.finding.id,
    childrenOf(node).length > 0, // a row that gains children must appear afresh, expanded
  ]);
}

function lookOf(node: Node): Look {
  switch (node.kind) {
    case "folder":
      return {
        label: node.folder.name,
        description: node.folder.message,
        iconPath: new vscode.ThemeIcon("root-folder"),
      };
    case "turn": {
      const request = node.turn.request ?? "Edits with no known request";
      return {
        label: oneLine(request),
        description: node.turn.open && "in progress",
        tooltip: request,
        iconPath: new vscode.ThemeIcon(node.turn.open ? "edit" : "comment"),
        contextValue: "turn",
      };
    }
    case "unchecked":
      return {
        label: node.file.path,
        description: `not checked: ${node.file.reason}`,
        tooltip: `${node.file.path} was not checked: ${node.file.reason}`,
        iconPath: new vscode.ThemeIcon("question"),
      };
    case "file":
      return fileLook(node);
    case "finding":
      return findingLook(node);
  }
}

function fileLook({ file }: FileNode): Look {
  const { dir, base } = posix.parse(file.path);
  return {
    label: base,
    description: [dir, file.deleted && "deleted"].filter(Boolean).join(" · "),
    tooltip: file.path,
    resourceUri: vscode.Uri.parse(file.uri),
    iconPath: vscode.ThemeIcon.File,
    contextValue: "file",
  };
}

function findingLook(node: FindingNode): Look {
  const { message, reason, severity, revertible } = node.finding;
  return {
    label: oneLine(message),
    tooltip: `${message}\n${reason}`,
    iconPath: new vscode.ThemeIcon(severity, new vscode.ThemeColor(SEVERITY_COLORS[severity])),
    contextValue: revertible ? "revertibleFinding" : "finding",
    command: { command: "undrift.view.open", title: "Open", arguments: [node] },
  };
}
