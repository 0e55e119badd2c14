/** Chooses the `undrift` to run: the setting, then PATH, then the wheel that the extension carries. */
import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { homedir } from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";
import type { Command } from "./cli";
import { type Installation, privateInstallation } from "./environment";
import { firstWorking, type Log, onPath } from "./programs";
import { causeOf } from "./text";

export const PATH_SETTING = "undrift.path";

export async function findInstallation(
  context: vscode.ExtensionContext,
  log: Log,
  signal: AbortSignal,
): Promise<Installation> {
  const chosen = (source: string, server: Command, command = server) => {
    log(`Using the undrift from ${source}: ${server.join(" ")}`);
    return { server, command };
  };
  // Workspace settings are safe to read: the manifest keeps the extension off until they are trusted.
  const setting = vscode.workspace.getConfiguration().get<string>(PATH_SETTING)?.trim();
  if (setting) {
    return chosen(`the ${PATH_SETTING} setting`, [await fromSetting(setting, log)]);
  }
  const found = await firstWorking(await onPath(/^undrift$/), ["--help"], log);
  if (found) {
    return chosen("PATH", [found]);
  }
  const { server, command } = await fromWheel(context, log, signal);
  return chosen("the extension", server, command);
}

async function fromSetting(setting: string, log: Log): Promise<string> {
  const base = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? homedir();
  const executable = path.resolve(base, setting.replace(/^~(?=[/\\])/, homedir));
  if (!(await firstWorking([executable], ["--help"], log))) {
    throw new Error(`${executable}, from the ${PATH_SETTING} setting, does not run`);
  }
  return executable;
}

async function fromWheel(
  context: vscode.ExtensionContext,
  log: Log,
  signal: AbortSignal,
): Promise<Installation> {
  const folder = context.asAbsolutePath("dist");
  const wheel = (await readdir(folder)).find((file) => file.endsWith(".whl"));
  if (!wheel) {
    throw new Error("undrift is not on PATH, and this build of the extension carries no wheel");
  }
  const runtime = path.join(folder, "runtime", "python.tar.gz");
  const notification = progressNotification("Setting up undrift");
  try {
    return await privateInstallation({
      wheel: path.join(folder, wheel),
      runtime: existsSync(runtime) ? runtime : undefined,
      storage: path.join(context.globalStorageUri.fsPath, "environments"),
      link: path.join(context.globalStorageUri.fsPath, "current"),
      log,
      progress: notification.report,
      signal,
    });
  } catch (error) {
    throw new Error(`the set-up failed: ${causeOf(error)}`, { cause: error });
  } finally {
    notification.close();
  }
}

/** A notification that opens at the first report, so that a start with nothing to do is silent. */
function progressNotification(title: string) {
  let shown: { progress: vscode.Progress<{ message: string }>; close: () => void } | undefined;
  const open = () =>
    vscode.window.withProgress(
      { location: vscode.ProgressLocation.Notification, title },
      (progress) => new Promise<void>((close) => (shown = { progress, close })),
    );
  return {
    report: (message: string) => {
      if (!shown) {
        void open();
      }
      shown?.progress.report({ message });
    },
    close: () => shown?.close(),
  };
}
