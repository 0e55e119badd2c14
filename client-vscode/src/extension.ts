import * as vscode from "vscode";
import { offerOnce } from "./assistants";
import { registerChangeCauses } from "./causes";
import { registerCommands } from "./commands";
import { registerDecorations } from "./decorations";
import { registerSnapshots } from "./diff";
import { registerHover } from "./hover";
import { PATH_SETTING } from "./lookup";
import { registerLostLines } from "./lostLines";
import { Marks } from "./marks";
import { showFailure } from "./notify";
import { registerOfficeTexts } from "./office";
import { registerPages } from "./pages";
import { registerRedlines } from "./redline";
import { registerReport } from "./report";
import { Review } from "./review";
import { offerReviewerOnce } from "./reviewer";
import { Server } from "./server";
import { registerStatusBar } from "./statusBar";
import { causeOf } from "./text";
import { View } from "./view";

let active: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("undrift", { log: true });
  const server = (active = new Server(context, log));
  const view = new View(server);
  const marks = new Marks(server, view);
  const firstReport = server.onStatus(({ folders }) => {
    if (folders.length > 0) {
      firstReport.dispose();
      offerOnce(server, context).catch((error: unknown) =>
        showFailure(`undrift could not connect your assistants: ${causeOf(error)}`),
      );
      offerReviewerOnce(server, context).catch((error: unknown) => {
        log.error("The reviewer could not be offered", error);
      });
    }
  });
  context.subscriptions.push(
    log,
    firstReport,
    registerStatusBar(server),
    view,
    marks,
    registerDecorations(marks, context.extensionUri),
    registerLostLines(marks),
    registerHover(marks),
    registerRedlines(marks),
    registerSnapshots(server),
    registerOfficeTexts(server, marks),
    registerPages(),
    registerReport(server),
    registerCommands(server, new Review(server, view, marks), log),
    registerChangeCauses(server),
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration(PATH_SETTING)) {
        void server.restart();
      }
    }),
    // A running server follows the folders itself.
    vscode.workspace.onDidChangeWorkspaceFolders(() => {
      if (server.status.state === "noFolder") {
        void server.restart();
      }
    }),
  );
  void server.restart();
}

/** VS Code waits for this, but not for a subscription's `dispose`. */
export async function deactivate(): Promise<void> {
  await active?.dispose();
}
