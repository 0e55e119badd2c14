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
