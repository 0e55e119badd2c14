/** A turn's changes, each one once, and how their verdicts look. */
import type { File, Finding, Folder, Turn, Verdict } from "./protocol";
import { oneLine } from "./text";

/** Names changes to a command. It is plain data, so that a link can carry it. */
export interface Target {
  folder: string;
  ids: string[];
}

export interface Change {
  folder: Folder;
  turn: Turn;
  /** As it is in `file`. */
  finding: Finding;
  /** The first of its files. */
  file: File;
  files: File[];
}

export const VERDICTS: Record<Verdict, { name: string; icon: string; color: string }> = {
  unrequested: { name: "Unrequested", icon: "warning", color: "problemsWarningIcon.foreground" },
  review: { name: "To review", icon: "circle-large-outline", color: "problemsInfoIcon.foreground" },
  requested: { name: "Requested", icon: "check", color: "testing.iconPassed" },
  kept: { name: "Kept", icon: "pinned", color: "descriptionForeground" },
};

const SEVERITIES = ["error", "warning", "info", null];

/** The gravest and riskiest first. */
export function changesOf(folder: Folder, turn: Turn, files = turn.files): Change[] {
  const changes = new Map<string, Change>();
  for (const file of files) {
    for (const finding of file.findings) {
      const change = changes.get(finding.id) ?? { folder, turn, finding, file, files: [] };
      change.files.push(file);
      changes.set(finding.id, change);
    }
  }
  const rank = ({ finding }: Change) => SEVERITIES.indexOf(finding.severity);
  return [...changes.values()].sort((a, b) => rank(a) - rank(b) || b.finding.risk - a.finding.risk);
}

/** All that wait for a decision, in the order of the view. */
export function openChanges(folders: Folder[]): Change[] {
  return folders.flatMap((folder) =>
    folder.turns.toReversed().flatMap((turn) => changesOf(folder, turn)),
  );
}

export function targetOf({ folder, finding }: Change): Target {
  return { folder: folder.uri, ids: [finding.id] };
}

export function isNamed({ folder, finding }: Change, target: Target | undefined): boolean {
  return folder.uri === target?.folder && target.ids.includes(finding.id);
}

export function isOpen({ verdict }: { verdict: Verdict }): boolean {
  return verdict === "unrequested" || verdict === "review";
}

/** A message or a reason for where Markdown is not drawn. Only phrases need marks around them. */
export function unquoted(message: string): string {
  return oneLine(
    message.replace(/`([^`]+)`/g, (_, part: string) => (part.includes(" ") ? `“${part}”` : part)),
  );
}
