/** The server's commands and custom messages, as docs/lsp.md describes them. */
import { type Location, NotificationType, type Range, RequestType } from "vscode-languageclient";

export type State = "failed" | "working" | "drift" | "unchecked" | "clean" | "watching";

export interface Status {
  state: State;
  message: string;
  count: number;
  intact: string;
  checkSummary: string;
  requestUnknown: boolean;
  hookFaults: HookFault[];
  folders: Folder[];
}

export interface Folder {
  uri: string;
  name: string;
  state: State;
  message: string;
  count: number;
  requestUnknown: boolean;
  turns: Turn[];
  unchecked: UncheckedFile[];
}

export interface HookFault {
  assistant: string;
  message: string;
}

export interface UncheckedFile {
  uri: string;
  path: string;
  reason: string;
}

export interface Turn {
  id: number;
  number: number;
  request: string | null;
  open: boolean;
  intact: string;
  critical: boolean;
  rewound: boolean;
  changed: number;
  checks: Check[];
  files: File[];
  archived: Archived[];
}

export interface Check {
  name: string;
  command: string;
  state: "unapproved" | "running" | "passed" | "failed" | "unknown";
  message: string;
  failures: Failure[];
}

export interface Failure {
  message: string;
  place: { uri: string; path: string; range: Range } | null;
}

export interface Archived extends Omit<Finding, "range"> {
  path: string;
}

export interface File {
  uri: string;
  path: string;
  deleted: boolean;
  findings: Finding[];
}

export interface Finding {
  id: string;
  kind: string;
  severity: "error" | "warning" | "info";
  message: string;
  reason: string;
  revertible: boolean;
  range: Range;
}

/** The argument of each `undrift.server.*` command. */
export interface Commands {
  startTurn: { folder?: string; request?: string; selection?: Location };
  endTurn: { folder?: string };
  setRequest: { folder?: string; turn?: number; request: string };
  revert: { folder?: string; ids: string[] };
  keep: { folder?: string; ids: string[] };
  revertAll: { folder?: string; uri?: string };
  undo: { folder?: string };
  newSession: { folder?: string };
  rewind: { folder?: string; turn?: number; force?: boolean; dryRun?: boolean };
  showReport: { folder?: string };
  approveChecks: { folder?: string };
}

export type CommandResult<Name> =
  | { ok: false; message: string }
  | ({ ok: true; message: string } & (Name extends "rewind" ? RewindResult : unknown));

export interface RewindResult {
  files: { path: string; deleted: boolean }[];
  skipped: { path: string; reason: string }[];
  conflict: string | null;
}

export interface SnapshotParams {
  uri: string;
  turn?: number;
  folder?: string;
}

export interface Snapshot {
  turn: number;
  content: "text" | "absent" | "binary" | "uncopied";
  text: string | null;
}

export interface ChangeCause {
  uri: string;
  version: number;
  cause: "reload" | "typing" | "unknown";
}

export const statusNotification = new NotificationType<Status>("undrift/status");
export const changeCauseNotification = new NotificationType<ChangeCause>("undrift/changeCause");
export const showReportNotification = new NotificationType<{ folder: string }>(
  "undrift/showReport",
);
export const reportRequest = new RequestType<{ folder: string }, { html: string }, void>(
  "undrift/report",
);
export const snapshotTextRequest = new RequestType<SnapshotParams, Snapshot, void>(
  "undrift/snapshotText",
);
