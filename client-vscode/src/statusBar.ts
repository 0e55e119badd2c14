import * as vscode from "vscode";
import type { Server, Status } from "./server";
import { counted, inert } from "./text";

interface Look {
  icon: string;
  label?: string;
  background?: string;
}

const LOOKS: Partial<Record<Status["state"], Look>> = {
  starting: { icon: "loading~spin", label: "starting" },
  watching: { icon: "eye", label: "watching" },
  working: { icon: "edit", label: "assistant working" },
  clean: { icon: "check", label: "clean" },
  drift: { icon: "warning", background: "statusBarItem.warningBackground" },
  unchecked: { icon: "question" },
  failed: { icon: "error", label: "not working", background: "statusBarItem.errorBackground" },
};

export function registerStatusBar(server: Server): vscode.Disposable {
  // Any priority puts it before passing messages, which would otherwise push it about.
  const item = vscode.window.createStatusBarItem("summary", vscode.StatusBarAlignment.Left, 1);
  item.name = "undrift";
  return vscode.Disposable.from(
    item,
    server.onStatus((status) => {
      draw(item, status);
    }),
  );
}

function draw(item: vscode.StatusBarItem, status: Status): void {
  if (status.state === "noFolder") {
    item.hide();
    return;
  }
  // A later server may send a state that this extension does not know.
  const look = LOOKS[status.state] ?? { icon: "info", label: inert(status.message) };
  const unchecked = status.folders.flatMap((folder) => folder.unchecked).length;
  const parts = [
    look.label,
    status.count && counted(status.count, "unrequested change"),
    unchecked && `${counted(unchecked, "file")} not checked`,
  ];
  const failed = status.state === "failed";
  item.text = `$(${look.icon}) undrift: ${parts.filter(Boolean).join(", ")}`;
  item.tooltip = `${inert(status.message)}\nClick to show the ${failed ? "log" : "findings"}`;
  item.command = failed ? "undrift.showLog" : "undrift.findings.focus";
  item.backgroundColor = look.background && new vscode.ThemeColor(look.background);
  item.show();
}
