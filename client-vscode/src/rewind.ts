/** Going back to before a turn: choose it, see what would change, and confirm. */
import * as vscode from "vscode";
import { announce } from "./decisions";
import type { TurnNode } from "./nodes";
import { showBriefly } from "./notify";
import type { RewindResult } from "./protocol";
import type { Server } from "./server";
import { counted, inert } from "./text";
import { gistOf, notesOn } from "./turns";

/** More would push a dialog's buttons off a small screen. */
const MOST_FILES = 12;

export async function rewind(server: Server, node?: TurnNode): Promise<void> {
  const chosen = node ?? (await pickTurn(server));
  if (!chosen) {
    return;
  }
  const target = { folder: chosen.folder.uri, turn: chosen.turn.id };
  const plan = await server.send("rewind", { ...target, dryRun: true });
  if (!plan.ok || !(await confirm(server, chosen, plan))) {
    return;
  }
  const done = await server.send("rewind", {
    ...target,
    force: plan.conflict !== null,
    quiet: true,
  });
  announce(server, done, target.folder);
}

async function pickTurn(server: Server): Promise<TurnNode | undefined> {
  const { folders } = server.status;
  const items = folders.flatMap((folder) =>
    folder.turns
      .filter((turn) => turn.changed > 0 && !turn.rewound)
      .map((turn) => ({
        label: inert(`Turn ${turn.number}: ${gistOf(turn)}`),
        description: folders.length > 1 ? inert(folder.name) : undefined,
        detail: inert(
          [counted(turn.changed, "file"), `${turn.intact} intact`, ...notesOn(turn)].join(" · "),
        ),
        node: { kind: "turn" as const, folder, turn },
      }))
      .reverse(),
  );
  if (items.length === 0) {
    showBriefly("There is no turn to take back");
    return undefined;
  }
  return (await vscode.window.showQuickPick(items, { title: "Go back to before a turn" }))?.node;
}

async function confirm(
  server: Server,
  { folder, turn }: TurnNode,
  plan: RewindResult,
): Promise<boolean> {
  const where = server.status.folders.length > 1 ? ` in ${inert(folder.name)}` : "";
  const files = [
    ...plan.skipped.map(({ path, reason }) => `Leave ${path}: ${reason}`),
    ...plan.files.map(({ path, deleted }) => `${deleted ? "Delete" : "Restore"} ${path}`),
  ];
  const more = files.length - MOST_FILES;
  const paragraphs = [
    "This takes back that turn and all later ones, with the work that you asked for.",
    [...files.slice(0, MOST_FILES), ...(more > 0 ? [`and ${more} more`] : [])].join("\n"),
    plan.conflict === null
      ? "Your own edits stay. You can undo this."
      : `${plan.conflict}. If you go on, each file with such an edit goes back whole. You can undo this.`,
  ];
  const answer = await vscode.window.showWarningMessage(
    `Go back to before turn ${turn.number}${where}?`,
    { modal: true, detail: inert(paragraphs.join("\n\n")) },
    plan.conflict === null ? "Go Back" : "Go Back Anyway",
  );
  return answer !== undefined;
}
