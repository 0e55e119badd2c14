import * as vscode from "vscode";
import { registerChangeCauses } from "./causes";
import { registerCommands } from "./commands";
import { registerSnapshots } from "./diff";
import { PATH_SETTING } from "./lookup";
import { Server } from "./server";
import { registerStatusBar } from "./statusBar";
import { registerView } from "./view";

let active: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("undrift", { log: true });
  const server = (active = new Server(context, log));
  context.subscriptions.push(
    log,
    registerStatusBar(server),
    registerView(server),
    registerSnapshots(server),
    registerCommands(server, log),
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
