/** Answers the server's questions with one of VS Code's language models. It passes no tools. */
import * as vscode from "vscode";
import type { ModelAnswer, ModelQuestion } from "./protocol";
import { causeOf } from "./text";

const JUSTIFICATION = "undrift asks it which of an assistant's changes you did not request.";
const CHOOSE = "Choose another with the command undrift: Switch the Reviewer On or Off.";

export async function askModel({ question, model, seconds }: ModelQuestion): Promise<ModelAnswer> {
  const models = await vscode.lm.selectChatModels();
  const chosen = models.find(({ id, family }) => !model || model === id || model === family);
  if (!chosen) {
    const cause = model ? `VS Code has no model ${model}` : "VS Code has no language model";
    return { cause, remedy: `Sign in to its provider. ${CHOOSE}` };
  }
  const stop = new vscode.CancellationTokenSource();
  const timer = setTimeout(() => {
    stop.cancel();
  }, seconds * 1000);
  try {
    if ((await chosen.countTokens(question, stop.token)) > chosen.maxInputTokens) {
      return { cause: `the question is too long for ${chosen.name}`, remedy: CHOOSE };
    }
    const messages = [vscode.LanguageModelChatMessage.User(question)];
    const reply = await chosen.sendRequest(messages, { justification: JUSTIFICATION }, stop.token);
    let text = "";
    for await (const part of reply.text) {
      text += part;
    }
    return { text };
  } catch (error) {
    return failureOf(error);
  } finally {
    clearTimeout(timer);
    stop.dispose();
  }
}

function failureOf(error: unknown): ModelAnswer {
  const code = error instanceof vscode.LanguageModelError ? error.code : "";
  if (code === "NoPermissions") {
    const remedy = "Allow it under Accounts, in Manage Language Model Access.";
    return { cause: "undrift is not allowed to use it", remedy };
  }
  if (code === "Blocked") {
    const remedy = "Review the turn again once it is renewed.";
    return { cause: `its quota is used up (${causeOf(error)})`, remedy };
  }
  return { cause: `it failed (${causeOf(error)})`, remedy: CHOOSE };
}
