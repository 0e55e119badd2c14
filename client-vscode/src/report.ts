/** The session's report, as the server renders it, in one panel for each folder. */
import * as vscode from "vscode";
import { showFailure } from "./notify";
import type { Server } from "./server";
import { causeOf } from "./text";

export function registerReport(server: Server): vscode.Disposable {
  const reports = new Map<string, Report>();
  const close = () => {
    for (const { panel } of reports.values()) {
      panel.dispose();
    }
  };
  return vscode.Disposable.from(
    new vscode.Disposable(close),
    server.onShowReport((folder) => {
      const open = reports.get(folder);
      const report = open ?? new Report(server, folder);
      if (!open) {
        reports.set(folder, report);
        report.panel.onDidDispose(() => reports.delete(folder));
      }
      report.panel.reveal();
      report.refresh();
    }),
  );
}

class Report {
  readonly panel: vscode.WebviewPanel;
  private isClosed = false;
  private latest = 0;

  constructor(
    private readonly server: Server,
    private readonly folder: string,
  ) {
    const { folders } = server.status;
    const name = folders.length > 1 && folders.find(({ uri }) => uri === folder)?.name;
    this.panel = vscode.window.createWebviewPanel(
      "undrift.report",
      name ? `undrift report (${name})` : "undrift report",
      vscode.ViewColumn.Active,
      { enableScripts: false, localResourceRoots: [], enableFindWidget: true },
    );
    const listener = server.onStatus(() => {
      this.refresh();
    });
    this.panel.onDidChangeViewState(() => {
      this.refresh();
    });
    this.panel.onDidDispose(() => {
      this.isClosed = true;
      listener.dispose();
    });
  }

  refresh(): void {
    if (!this.panel.visible || !this.server.status.folders.some(({ uri }) => uri === this.folder)) {
      return;
    }
    const request = ++this.latest;
    this.server.report(this.folder).then(
      (html) => {
        // VS Code ignores an unchanged page, and keeps the scroll position of a changed one.
        if (request === this.latest && !this.isClosed) {
          this.panel.webview.html = html;
        }
      },
      (error: unknown) => showFailure(`undrift could not draw the report: ${causeOf(error)}`),
    );
  }
}
