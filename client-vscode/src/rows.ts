/** How the view's rows look. Labels and tooltips are plain strings, which show as they are. */
import { posix } from "node:path";
import * as vscode from "vscode";
import { isOpen, unquoted, VERDICTS } from "./changes";
import {
  type ChangeNode,
  type FailureNode,
  latestWork,
  type Node,
  partsOf,
  type TurnNode,
} from "./nodes";
import { rangeOf } from "./protocol";
import { counted, oneLine } from "./text";
import { marksOf, NO_REQUEST } from "./turns";

type Look = Partial<vscode.TreeItem>;

const { Collapsed, Expanded, None } = vscode.TreeItemCollapsibleState;

export function itemOf(node: Node): vscode.TreeItem {
  const state = stateOf(node);
  // The id lasts through updates, so that what the user folded or selected stays so. A row that
  // should now start in another state appears afresh.
  const id = JSON.stringify([
    node.kind === "remedy" ? node.title : node.folder.uri,
    node.kind,
    "turn" in node && node.turn.id,
    "verdict" in node && node.verdict,
    "finding" in node ? [node.finding.id, node.finding.verdict] : "file" in node && node.file.path,
    "check" in node && node.check.name,
    "index" in node && node.index,
    state,
  ]);
  return Object.assign(new vscode.TreeItem("", state), lookOf(node), { id });
}

function stateOf(node: Node): vscode.TreeItemCollapsibleState {
  switch (node.kind) {
    case "folder":
      return Expanded;
    case "turn": {
      const parts = partsOf(node);
      const isPressing = parts.some((p) => p.kind === "check" || p.verdict === "unrequested");
      const state = isPressing || node.turn === latestWork(node.folder) ? Expanded : Collapsed;
      return parts.length > 0 ? state : None;
    }
    case "group":
      return isOpen(node) ? Expanded : Collapsed;
    case "check":
      return node.check.failures.length > 0 ? Expanded : None;
    default:
      return None;
  }
}

function lookOf(node: Node): Look {
  switch (node.kind) {
    case "remedy":
      return { label: node.title, iconPath: icon("arrow-right"), command: node };
    case "folder":
      return {
        label: node.folder.name,
        description: node.folder.message,
        iconPath: icon("root-folder"),
      };
    case "unchecked":
      return {
        label: `Not checked: ${node.file.path}`,
        description: node.file.reason,
        tooltip: `${node.file.path} was not checked: ${node.file.reason}`,
        iconPath: icon("question"),
      };
    case "note":
      return {
        label: posix.basename(node.file.path),
        description: node.file.message,
        tooltip: `${node.file.path}\n${node.file.message}`,
        iconPath: icon("save", VERDICTS.unrequested.color),
        command: opening(node.file.uri),
      };
    case "turn":
      return turnLook(node);
    case "group":
      return {
        label: VERDICTS[node.verdict].name,
        description: String(node.size),
        contextValue: `group ${node.verdict}`,
      };
    case "change":
      return changeLook(node);
    case "check":
      return {
        label: oneLine(node.check.name),
        description: node.check.message,
        tooltip: `${node.check.command}\n${node.check.message}`,
        iconPath: icon("beaker"),
        contextValue: "check",
      };
    case "failure":
      return failureLook(node);
  }
}

function turnLook(node: TurnNode): Look {
  const { turn } = node;
  const request = turn.request ?? NO_REQUEST;
  const waiting = partsOf(node).flatMap((part) =>
    part.kind === "group" && isOpen(part) ? [part] : [],
  );
  const counts = waiting.map(({ size, verdict }) => `${size} ${VERDICTS[verdict].name}`);
  const notes = [...counts.map((count) => count.toLowerCase()), ...marksOf(turn)];
  const limit = turn.selection ? [`Limited to ${turn.selection}`] : [];
  const look = waiting[0] && VERDICTS[waiting[0].verdict];
  return {
    label: `${turn.number}. ${oneLine(request)}`,
    description: notes.join(", "),
    tooltip: [request, ...limit, [...notes, `${turn.intact} intact`].join(", ")].join("\n"),
    iconPath: icon(turn.open ? "edit" : "comment", look?.color),
    contextValue: `turn${look ? " open" : ""}${turn.selection ? " limited" : ""}`,
  };
}

function changeLook(node: ChangeNode): Look {
  const { finding, file, files } = node;
  const look = VERDICTS[finding.verdict];
  const isError = finding.severity === "error" && isOpen(finding);
  const where = files.length > 1 ? counted(files.length, "file") : posix.basename(file.path);
  const spread = files.length === 1 ? " single" : "";
  const paths = files.slice(0, 10).map(({ path }) => path);
  return {
    label: unquoted(finding.message),
    description: where,
    tooltip: [unquoted(finding.message), unquoted(finding.reason), ...paths].join("\n"),
    iconPath: isError ? icon("error", "problemsErrorIcon.foreground") : icon(look.icon, look.color),
    contextValue: `change ${finding.verdict}${finding.revertible ? ` revertible${spread}` : ""}`,
    command: { command: "undrift.view.open", title: "Open", arguments: [node] },
  };
}

function failureLook({ failure: { message, place } }: FailureNode): Look {
  return {
    label: oneLine(message),
    description: place?.path,
    tooltip: message,
    iconPath: icon("warning", VERDICTS.unrequested.color),
    command: place ? opening(place.uri, rangeOf(place.range)) : undefined,
  };
}

function opening(uri: string, selection?: vscode.Range): vscode.Command {
  return {
    command: "vscode.open",
    title: "Open",
    arguments: [vscode.Uri.parse(uri), { selection }],
  };
}

function icon(name: string, color?: string): vscode.ThemeIcon {
  return new vscode.ThemeIcon(name, color ? new vscode.ThemeColor(color) : undefined);
}
