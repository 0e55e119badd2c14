/** The hover and the code lenses of a change, which offer the same actions. */
import * as vscode from "vscode";
import { unquoted, VERDICTS } from "./changes";
import { type Mark, type Marks, needsOwnLines } from "./marks";
import { OFFICE } from "./office";
import { REDLINE } from "./redline";
import { counted, escaped, inert, inRed, shortened } from "./text";

const TITLE_LENGTH = 70;
/** More would bury the code. The diff has them all. */
const MOST_LINES = 15;
const FILES = [{ scheme: "file" }, { scheme: REDLINE }, { scheme: OFFICE }];

export function registerHover(marks: Marks): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.languages.registerHoverProvider(FILES, {
      provideHover: ({ uri }, position) => {
        const isHere = ({ ranges }: Mark) => ranges.some((r) => r.isEmpty || r.contains(position));
        const contents = marks.at(uri, position).filter(isHere).map(hoverOf);
        return contents.length > 0 ? new vscode.Hover(contents) : undefined;
      },
    }),
    vscode.languages.registerCodeLensProvider(FILES, {
      onDidChangeCodeLenses: marks.onDidChange,
      provideCodeLenses: ({ uri }) => {
        const note = marks.sentFor(uri)?.note;
        const top = new vscode.Range(0, 0, 0, 0);
        return [
          ...(note ? [new vscode.CodeLens(top, { title: `$(save) ${note}`, command: "" })] : []),
          ...lensesOf(marks.in(uri)),
        ];
      },
    }),
  );
}

/** `markdown` must have users' text escaped, since its links may run commands. */
export function withActions(mark: Mark, markdown: string): vscode.MarkdownString {
  const actions = actionsOf(mark);
  // VS Code decodes a link's argument twice.
  const argument = encodeURIComponent(encodeURIComponent(JSON.stringify([mark.target])));
  const links = actions.map(({ title, command }) => `[${title}](<command:${command}?${argument}>)`);
  const text = new vscode.MarkdownString(`${markdown}\n\n${links.join(" &ensp;·&ensp; ")}`);
  text.supportHtml = true;
  text.isTrusted = { enabledCommands: actions.map(({ command }) => command) };
  return text;
}

export function excerptOf(old: string): string {
  const lines = old.replace(/^\s*\n|\s+$/g, "").split("\n");
  const more = lines.length - MOST_LINES;
  return (
    inRed(lines.slice(0, MOST_LINES)) + (more > 0 ? `\n\nand ${counted(more, "more line")}` : "")
  );
}

function actionsOf({ revertible, verdict, target }: Mark): vscode.Command[] {
  const action = (title: string, name: string) => ({
    title,
    command: `undrift.${name}`,
    arguments: [target],
  });
  return [
    revertible ? action("Revert", "revert") : action("Copy a prompt to mend it", "copyPrompt"),
    verdict === "kept" ? action("Reopen", "reopen") : action("Keep", "keep"),
    ...(revertible ? [action("Preview", "previewRevert")] : []),
  ];
}

/** It leaves out what is already in sight: a diagnostic's message, and old text that is drawn. */
function hoverOf(mark: Mark): vscode.MarkdownString {
  const reason = escaped(unquoted(mark.reason));
  const old = mark.isInFull ? "" : mark.pieces.map((piece) => piece.old.trimEnd()).join("\n");
  const parts = [
    `**${VERDICTS[mark.verdict].name}.** ${reason}`,
    ...mark.evidence.map((line) => `- ${escaped(unquoted(line))}`),
    ...(old.trim() ? [excerptOf(old)] : []),
  ];
  return withActions(mark, parts.join("\n\n"));
}

/** Lost lines have their own actions. Changes that share a line share its width. */
function lensesOf(marks: Mark[]): vscode.CodeLens[] {
  const shown = marks.filter(({ isInFull, pieces }) => isInFull && !pieces.some(needsOwnLines));
  const lineOf = ({ ranges }: Mark) => ranges[0]?.start.line;
  return shown.flatMap((mark) => {
    const sharing = shown.filter((other) => lineOf(other) === lineOf(mark)).length;
    const length = Math.max(Math.floor(TITLE_LENGTH / sharing) - 6, 16);
    const what = inert(shortened(unquoted(mark.message), length));
    const title = { title: `$(${VERDICTS[mark.verdict].icon})\u00a0${what}`, command: "" };
    const commands = [title, ...actionsOf(mark).slice(0, 2)];
    return mark.ranges.slice(0, 1).flatMap((at) => commands.map((c) => new vscode.CodeLens(at, c)));
  });
}
