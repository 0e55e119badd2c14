// A language model that keeps its question in this folder, and answers once the test has put an
// answer there.
const { existsSync, readFileSync, writeFileSync } = require("node:fs");
const { setTimeout: sleep } = require("node:timers/promises");
const vscode = require("vscode");

const name = "scripted";
const limits = { maxInputTokens: 100_000, maxOutputTokens: 1_000 };
const answer = `${__dirname}/answer`;

exports.activate = () =>
  vscode.lm.registerLanguageModelChatProvider(name, {
    provideLanguageModelChatInformation: () => [
      { id: name, name, family: name, version: "1", capabilities: {}, ...limits },
    ],
    provideTokenCount: async (_model, text) => Math.ceil(String(text).length / 4),
    async provideLanguageModelChatResponse(_model, messages, options, progress) {
      const asked = { text: messages[0].content[0].value, tools: options.tools ?? [] };
      writeFileSync(`${__dirname}/question`, JSON.stringify(asked));
      while (!existsSync(answer)) {
        await sleep(50);
      }
      progress.report(new vscode.LanguageModelTextPart(readFileSync(answer, "utf8")));
    },
  });
