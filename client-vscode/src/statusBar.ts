import * as vscode from "vscode";
import type { Server, Status } from "./server";
import { counted, inert } from "./text";
import { tooltipOf } from "./tooltip";

interface Look {
  icon: string;
  label?: string;
  background?: string;
}

const LOOKS: Partial<Record<Status["state"], Look>> = {
  starting: { icon: "loading~spin", label: "starting" },
  watching: { icon: "eye", label: "watching" },
  working: { icon: "edit", label: "assistant working" },
  review: { icon: "circle-large-outline" },
  clean: { icon: "check", label: "clean" },
  drift: { icon: "warning", background: "statusBarItem.warningBackground" },
  unchecked: { icon: "question" },
  failed: { icon: "error", label: "not working", background: "statusBarItem.errorBackground" },
};

export function registerStatusBar(server: Server): vscode.Disposable {
  const summary = createItem("summary", "undrift", 1.3);
  const request = createItem("request", "undrift: request", 1.2);
  request.text = "$(comment) request unknown";
  request.tooltip = "undrift flags only what is suspect in itself.\nClick to enter the request";
  request.command = "undrift.setRequest";
  const hooks = createItem("hooks", "undrift: hooks", 1.1);
  hooks.text = "$(debug-disconnect) hook failed";
  hooks.command = "undrift.doctor";
  hooks.backgroundColor = new vscode.ThemeColor("statusBarItem.errorBackground");
  return vscode.Disposable.from(
    summary,
    request,
    hooks,
    server.onStatus((status) => {
      draw(summary, status);
      request[status.requestUnknown ? "show" : "hide"]();
      const faults = status.hookFaults.map(({ assistant, message }) => `${assistant}: ${message}`);
      hooks.tooltip = inert([...new Set(faults), "Click to see how to mend it"].join("\n"));
      hooks[faults.length > 0 ? "show" : "hide"]();
    }),
  );
}

/** Any priority puts it before passing messages, which would otherwise push it about. */
function createItem(id: string, name: string, priority: number): vscode.StatusBarItem {
  const item = vscode.window.createStatusBarItem(id, vscode.StatusBarAlignment.Left, priority);
  item.name = name;
  return item;
}

const WITHOUT_REVIEW: Partial<Record<string, Look>> = {
  reviewing: { icon: "loading~spin" },
  "review failed": { icon: "question" },
};

/** No drift is not yet "clean" while a check or the reviewer has failed or has given no answer. */
function lookOf({ state, checkSummary, reviewSummary, folders }: Status): Look | undefined {
  if ((state === "clean" || state === "review") && !checkSummary) {
    return WITHOUT_REVIEW[reviewSummary] ?? LOOKS[state];
  }
  if (state !== "clean" && state !== "review") {
    return LOOKS[state];
  }
  const checks = folders.flatMap(({ turns }) => turns).flatMap((turn) => turn.checks);
  return checks.some((check) => check.state === "failed") ? LOOKS.drift : LOOKS.unchecked;
}

function draw(item: vscode.StatusBarItem, status: Status): void {
  if (status.state === "noFolder") {
    item.hide();
    return;
  }
  // A later server may send a state that this extension does not know.
  const look = lookOf(status) ?? { icon: "info", label: inert(status.message) };
  const unchecked = status.folders.flatMap((folder) => folder.unchecked).length;
  const noted = status.folders.flatMap((folder) => folder.notes).length;
  const parts = [
    look.label,
    status.count && `${status.count} unrequested`,
    status.toReview && `${status.toReview} to review`,
    status.state === "review" && !status.toReview && !noted && "earlier turns to review",
    noted && `${counted(noted, "file")} to look at`,
    unchecked && `${counted(unchecked, "file")} not checked`,
    status.checkSummary,
    status.reviewSummary,
  ];
  const failed = status.state === "failed";
  const label = `undrift: ${parts.filter(Boolean).join(", ")}`;
  item.text = `$(${look.icon}) ${label}`;
  // A screen reader would otherwise be given the tooltip's Markdown.
  item.accessibilityInformation = {
    label: failed ? `${label}, ${status.message}` : label,
    role: "button",
  };
  item.tooltip =
    !failed && status.folders.some(({ turns }) => turns.length > 0)
      ? tooltipOf(status)
      : `${inert(status.message)}\nClick to show the undrift view`;
  item.command = "undrift.findings.focus";
  item.backgroundColor = look.background && new vscode.ThemeColor(look.background);
  item.show();
}
