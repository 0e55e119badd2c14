import * as vscode from "vscode";
import {
  type MessageActionItem,
  MessageType,
  type ShowMessageParams,
  type ShowMessageRequestParams,
} from "vscode-languageclient";
import { inert } from "./text";

const BRIEF_MS = 5000;

export function showBriefly(message: string): void {
  vscode.window.setStatusBarMessage(inert(message), BRIEF_MS);
}

export async function showFailure(message: string): Promise<void> {
  if (await vscode.window.showErrorMessage(inert(message), "Show Log")) {
    await vscode.commands.executeCommand("undrift.showLog");
  }
}

/** Gives the way to close it. A progress notification is the only kind that an extension can close. */
export function showUntilClosed(message: string): () => void {
  let close: () => void = () => undefined;
  const closed = new Promise<void>((resolve) => (close = resolve));
  const location = vscode.ProgressLocation.Notification;
  void vscode.window.withProgress(
    { location, title: inert(message), cancellable: true },
    (progress, cancelled) => {
      progress.report({ increment: 100 });
      cancelled.onCancellationRequested(close);
      return closed;
    },
  );
  return close;
}

export async function askForServer({
  message,
  actions = [],
}: ShowMessageRequestParams): Promise<MessageActionItem | null> {
  return (await vscode.window.showInformationMessage(inert(message), ...actions)) ?? null;
}

export function showServerMessage({ type, message }: ShowMessageParams): void {
  if (type === MessageType.Error) {
    void showFailure(message);
  } else if (type === MessageType.Warning) {
    void vscode.window.showWarningMessage(inert(message));
  } else {
    void vscode.window.showInformationMessage(inert(message));
  }
}
