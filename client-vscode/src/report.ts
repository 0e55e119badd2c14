/** The session's report, as the server renders it, in one panel for each folder. */
import * as vscode from "vscode";
import { showFailure } from "./notify";
import type { Server } from "./server";
import { causeOf } from "./text";

const VIEW_TYPE = "undrift.report";
const LINK_COMMAND = "undrift.report.act";
const OPTIONS = { enableScripts: false, localResourceRoots: [], enableCommandUris: [LINK_COMMAND] };

export function registerReport(server: Server): vscode.Disposable {
  const reports = new Set<Report>();
  const adopt = (panel: vscode.WebviewPanel, folder?: string) => {
    const report = new Report(server, panel, folder);
    reports.add(report);
    panel.onDidDispose(() => reports.delete(report));
    report.refresh();
  };
  return vscode.Disposable.from(
    vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
      deserializeWebviewPanel: (panel) => {
        panel.webview.options = OPTIONS;
        adopt(panel);
        return Promise.resolve();
      },
    }),
    server.onShowReport((folder) => {
      const open = [...reports].find((report) => report.folder === folder);
      if (open) {
        open.panel.reveal();
        return;
      }
      const options = { ...OPTIONS, enableFindWidget: true };
      const title = titleOf(server, folder);
      adopt(
        vscode.window.createWebviewPanel(VIEW_TYPE, title, vscode.ViewColumn.Active, options),
        folder,
      );
    }),
  );
}

function titleOf({ status: { folders } }: Server, folder: string): string {
  const name = folders.length > 1 && folders.find(({ uri }) => uri === folder)?.name;
  return name ? `undrift report (${name})` : "undrift report";
}

class Report {
  private isClosed = false;
  private latest = 0;

  constructor(
    private readonly server: Server,
    readonly panel: vscode.WebviewPanel,
    public folder: string | undefined,
  ) {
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
    const folders = this.server.status.folders.map(({ uri }) => uri);
    // A page with no script keeps no state through a reload, so its title has to tell.
    this.folder ??= folders.find((uri) => titleOf(this.server, uri) === this.panel.title);
    if (!this.panel.visible || !this.folder || !folders.includes(this.folder)) {
      return;
    }
    const request = ++this.latest;
    this.server.report(this.folder, LINK_COMMAND).then(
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
