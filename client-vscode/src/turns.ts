/** How a turn is described in the tooltip, the view and the quick pick. */
import type { Turn } from "./protocol";
import { oneLine, shortened } from "./text";

const GIST_LENGTH = 60;

export const NO_REQUEST = "Edits with no known request";

export function gistOf(turn: Turn): string {
  return shortened(oneLine(turn.request ?? NO_REQUEST), GIST_LENGTH);
}

export function marksOf(turn: Turn): string[] {
  const marks = [
    turn.open && "in progress",
    turn.critical && "critical",
    turn.rewound && "rewound",
    turn.review?.state === "reviewing" && "reviewing",
    turn.review?.state === "failed" && "review failed",
  ];
  return marks.filter((mark) => mark !== false);
}

export function notesOn(turn: Turn): string[] {
  const words: Partial<Record<string, string>> = {
    unapproved: "not approved",
    passed: "nothing new", // what failed before the turn may still fail
    unknown: "no result",
  };
  const checks = turn.checks.map(({ name, state }) => `${oneLine(name)}: ${words[state] ?? state}`);
  return [...marksOf(turn), ...checks];
}
