/** The side view. Its labels and tooltips are plain strings, which VS Code shows as they are. */
import { posix } from "node:path";
import * as vscode from "vscode";
import type { Range } from "vscode-languageclient";
import {
  childrenOf,
  type FailureNode,
  type FileNode,
  type FindingNode,
  type Node,
  rootsOf,
} from "./nodes";
import type { Finding } from "./protocol";
import type { Server } from "./server";
import { counted, oneLine } from "./text";
import { marksOf, NO_REQUEST } from "./turns";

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
    "check" in node && node.check.name,
    "index" in node && node.index,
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
      const request = node.turn.request ?? NO_REQUEST;
      return {
        label: `${node.turn.number}. ${oneLine(request)}`,
        description: marksOf(node.turn).join(" · "),
        tooltip: `${request}\n${node.turn.intact} intact`,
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
    case "check":
      return {
        label: oneLine(node.check.name),
        description: node.check.message,
        tooltip: `${node.check.command}\n${node.check.message}`,
        iconPath: new vscode.ThemeIcon("beaker"),
      };
    case "failure":
      return failureLook(node);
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

function failureLook({ failure: { message, place } }: FailureNode): Look {
  return {
    label: oneLine(message),
    description: place?.path,
    tooltip: message,
    iconPath: new vscode.ThemeIcon("warning", new vscode.ThemeColor(SEVERITY_COLORS.warning)),
    command: place
      ? {
          command: "vscode.open",
          title: "Open",
          arguments: [vscode.Uri.parse(place.uri), { selection: rangeOf(place.range) }],
        }
      : undefined,
  };
}

function rangeOf({ start, end }: Range): vscode.Range {
  return new vscode.Range(start.line, start.character, end.line, end.character);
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
