/** Sends the user's decisions, and says what came of them. */
import * as vscode from "vscode";
import type { Target } from "./changes";
import { showBriefly } from "./notify";
import { asText } from "./office";
import { pageOf } from "./pages";
import type { CommandResult, Commands } from "./protocol";
import type { Server } from "./server";
import { inert } from "./text";

export type Action = "revert" | "keep" | "reopen";

/** Whether it was done. */
export async function decide(server: Server, action: Action, target: Target): Promise<boolean> {
  const result = await server.send(action, { ...target, quiet: true });
  if (result.ok) {
    showBriefly(result.message);
  } else if (result.refused && action === "revert") {
    void offerPrompt(server, result.message, target);
  } else {
    announce(server, result, target.folder);
  }
  return result.ok;
}

/** Says what a larger decision did, with a button that takes back that one and no other. */
export function announce(server: Server, result: CommandResult<"keep">, folder?: string): void {
  const message = inert(result.message);
  if (!result.ok) {
    if (result.refused) {
      void vscode.window.showWarningMessage(`undrift: ${message}`);
    }
    return;
  }
  const { decision } = result;
  void vscode.window
    .showInformationMessage(message, ...(decision ? ["Undo"] : []))
    .then((answer) => (answer && decision ? undo(server, { folder, decision }) : undefined));
}

export async function undo(server: Server, argument: Commands["undo"]): Promise<void> {
  announce(server, await server.send("undo", { ...argument, quiet: true }));
}

export async function preview(server: Server, target: Target): Promise<void> {
  const result = await server.send("revert", { ...target, dryRun: true, quiet: true });
  if (!result.ok) {
    if (result.refused) {
      void offerPrompt(server, result.message, target);
    }
    return;
  }
  const sides = (result.files ?? []).map(({ uri, office, now, reverted }) => {
    const file = vscode.Uri.parse(uri);
    const path = office ? asText(file.path) : file.path;
    return [file, pageOf(path, now), pageOf(path, reverted)] as const;
  });
  const [only] = sides;
  await (only && sides.length === 1
    ? vscode.commands.executeCommand("vscode.diff", only[1], only[2], "Preview (now ↔ reverted)")
    : vscode.commands.executeCommand("vscode.changes", "Preview (now ↔ reverted)", sides));
}

export async function copyPrompt(server: Server, target: Target): Promise<void> {
  const result = await server.send("mendPrompt", { ...target, quiet: true });
  if (result.ok) {
    await vscode.env.clipboard.writeText(result.prompt);
    void vscode.window.showInformationMessage("Copied a prompt. Paste it to your assistant.");
  } else {
    announce(server, result);
  }
}

async function offerPrompt(server: Server, refusal: string, target: Target): Promise<void> {
  const button = "Copy a Prompt to Mend It";
  if (await vscode.window.showWarningMessage(`undrift: ${inert(refusal)}`, button)) {
    await copyPrompt(server, target);
  }
}
