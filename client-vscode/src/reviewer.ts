/** The user's say in reviews by a model. The command line keeps their choice, and words the terms. */
import * as path from "node:path";
import * as vscode from "vscode";
import { createFirst } from "./assistants";
import type { Cli, Reviewer, ReviewerSettings } from "./cli";
import type { TurnNode } from "./nodes";
import { showPage } from "./pages";
import type { Server } from "./server";
import { inert } from "./text";

const EDITOR = "vscode";
const OFFERED = "offered-reviewer";
const PURPOSE = "Have a model review each turn? It finds much that rules cannot.";

export async function offerReviewerOnce(
  server: Server,
  context: vscode.ExtensionContext,
): Promise<void> {
  const cli = await server.cli();
  const settings = await cli.reviewer();
  const [first] = settings.decided ? [] : await usable(settings);
  if (!first || !(await createFirst(path.join(context.globalStorageUri.fsPath, OFFERED)))) {
    return;
  }
  const [agree, choose, decline] = ["Switch On", "Choose a Model", "No Thanks"];
  const message = inert(`${PURPOSE} ${first.terms}`);
  const answer = await vscode.window.showInformationMessage(message, agree, choose, decline);
  if (answer === agree) {
    announce(await cli.reviewer("on", first.name, "--yes"));
  } else if (answer === choose) {
    await switchReviewer(server);
  } else if (answer === decline) {
    await cli.reviewer("off");
  }
}

export async function switchReviewer(server: Server): Promise<void> {
  const cli = await server.cli();
  const settings = await cli.reviewer();
  const off = { label: "Off", description: "rules only; nothing is sent", reviewer: undefined };
  const items = (await usable(settings)).map((reviewer) => ({
    label: inert(reviewer.title),
    description: settings.enabled && reviewer.name === settings.use ? "on now" : "",
    reviewer,
  }));
  const picked = await vscode.window.showQuickPick([...items, off], {
    title: "Which model reviews each turn?",
    placeHolder: "For a server or a command, run undrift reviewer on --help in a terminal",
  });
  if (picked?.reviewer) {
    await switchOn(cli, picked.reviewer);
  } else if (picked) {
    announce(await cli.reviewer("off"));
  }
}

/** With the reviewer off, this asks first, and the answer holds for this turn alone. */
export async function reviewTurn(server: Server, node?: TurnNode): Promise<void> {
  const turn = { folder: node?.folder.uri, turn: node?.turn.id };
  const settings = await (await server.cli()).reviewer();
  if (settings.enabled) {
    await server.execute("review", turn);
    return;
  }
  const reviewer = await pick(await usable(settings));
  if (reviewer && (await agrees("Have a model review this turn?", reviewer, "Review"))) {
    await server.execute("review", { ...turn, reviewer: reviewer.name });
  }
}

export async function showQuestion(server: Server): Promise<void> {
  const result = await server.send("review", { dryRun: true });
  if (result.ok) {
    await showPage("What a reviewer is sent", (result.questions ?? []).join("\n\n"));
  }
}

async function switchOn(cli: Cli, reviewer: Reviewer): Promise<void> {
  const flags = ["--yes"];
  if (reviewer.name === EDITOR) {
    const models = await vscode.lm.selectChatModels();
    const items = models.map(({ id, name, vendor }) => ({ label: name, description: vendor, id }));
    const model = await vscode.window.showQuickPick(items, { title: "Which of VS Code's models?" });
    if (!model) {
      return;
    }
    flags.push(`--model=${model.id}`);
  }
  if (await agrees(PURPOSE, reviewer, "Switch On")) {
    announce(await cli.reviewer("on", reviewer.name, ...flags));
  }
}

async function usable({ available }: ReviewerSettings): Promise<Reviewer[]> {
  const hasModels = (await vscode.lm.selectChatModels()).length > 0;
  return available.filter(({ name }) => name !== EDITOR || hasModels);
}

async function pick(reviewers: Reviewer[]): Promise<Reviewer | undefined> {
  if (reviewers.length === 0) {
    throw new Error("no model was found. See undrift reviewer on --help in a terminal");
  }
  if (reviewers.length === 1) {
    return reviewers[0];
  }
  const items = reviewers.map((reviewer) => ({ label: inert(reviewer.title), reviewer }));
  return (await vscode.window.showQuickPick(items, { title: "Which model?" }))?.reviewer;
}

async function agrees(question: string, { terms }: Reviewer, button: string): Promise<boolean> {
  const options = { modal: true, detail: terms };
  return (await vscode.window.showInformationMessage(question, options, button)) === button;
}

function announce({ enabled }: ReviewerSettings): void {
  const state = enabled ? "on, from the next turn" : "off";
  void vscode.window.showInformationMessage(`undrift's reviewer is ${state}.`);
}
