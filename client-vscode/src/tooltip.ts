/** The status bar's tooltip: the latest turns, and what can be done about them. */
import * as vscode from "vscode";
import type { Folder } from "./protocol";
import type { Status } from "./server";
import { counted, escaped } from "./text";
import { gistOf, notesOn } from "./turns";

/** A tooltip does not scroll well, and the report has them all. */
const MOST_TURNS = 8;

const LINKS = {
  "undrift.findings.focus": "Changes",
  "undrift.showReport": "Open the report",
  "undrift.rewind": "Go back to before a turn",
};

export function tooltipOf(status: Status): vscode.MarkdownString {
  const active = status.folders.filter(({ turns }) => turns.some((turn) => turn.changed > 0));
  const tables = active.flatMap((folder) => [
    ...(status.folders.length > 1 ? [`**${escaped(folder.name)}**`] : []),
    tableOf(folder, Math.ceil(MOST_TURNS / active.length)),
  ]);
  const reviews = active.flatMap(({ turns }) => {
    const latest = turns.filter(({ review }) => review).at(-1)?.review;
    return latest ? [escaped(latest.message)] : [];
  });
  const links = Object.entries(LINKS).map(([command, title]) => `[${title}](command:${command})`);
  const blocks = [escaped(status.message), ...tables, ...reviews, links.join(" · ")];
  const tooltip = new vscode.MarkdownString(blocks.join("\n\n"));
  tooltip.isTrusted = { enabledCommands: Object.keys(LINKS) };
  return tooltip;
}

function tableOf({ turns }: Folder, most: number): string {
  const row = (...cells: string[]) => `| ${cells.join("&ensp; | ")} |`;
  const earlier = turns.length - most;
  return [
    row("Turn", "Request", "Intact", ""),
    "| --: | :-- | --: | :-- |",
    ...(earlier > 0 ? [row("", `*${counted(earlier, "earlier turn")}*`, "", "")] : []),
    ...turns.slice(-most).map((turn) => {
      const cells = [String(turn.number), gistOf(turn), turn.intact, notesOn(turn).join(", ")];
      const emphasis = turn.critical ? "**" : "";
      return row(...cells.map((cell) => cell && `${emphasis}${escaped(cell)}${emphasis}`));
    }),
  ].join("\n");
}
