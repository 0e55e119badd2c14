/** The server's commands and custom messages, as docs/lsp.md describes them. */
import * as vscode from "vscode";
import { type Location, NotificationType, type Range, RequestType } from "vscode-languageclient";

export type State = "failed" | "working" | "drift" | "unchecked" | "review" | "clean" | "watching";

export type Verdict = "unrequested" | "review" | "requested" | "kept";

export interface Status {
  state: State;
  message: string;
  count: number;
  toReview: number;
  intact: string;
  checkSummary: string;
  reviewSummary: string;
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
  notes: FileNote[];
}

export interface FileNote {
  uri: string;
  path: string;
  message: string;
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
  review: { state: "reviewing" | "reviewed" | "skipped" | "failed"; message: string } | null;
  files: File[];
  archived: Archived[];
  requested: number;
  kept: number;
  selection: string | null;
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

export interface Archived extends Omit<Finding, "range" | "verdict"> {
  path: string;
}

export interface File {
  uri: string;
  path: string;
  deleted: boolean;
  office: boolean;
  findings: Finding[];
}

export interface Finding {
  id: string;
  kind: string;
  severity: "error" | "warning" | "info" | null;
  verdict: Verdict;
  risk: number;
  message: string;
  reason: string;
  revertible: boolean;
  range: Range;
}

export interface MarkedChange extends Omit<Finding, "range"> {
  evidence: string[];
  ranges: Range[];
  pieces: { range: Range; old: string }[];
}

export interface FileMarks {
  uri: string;
  folder: string | null;
  note: string | null;
  changes: MarkedChange[];
}

export interface ReportLink {
  action: "open" | "revert" | "keep" | "mend" | "rewind";
  folder: string;
  turn: number;
  id?: string;
}

interface Common {
  folder?: string;
  quiet?: boolean;
}

/** The argument of each `undrift.server.*` command. */
export interface Commands {
  startTurn: Common & { request?: string; selection?: Location };
  endTurn: Common;
  setRequest: Common & { turn?: number; request: string };
  dropSelection: Common & { turn?: number };
  review: Common & { turn?: number; reviewer?: string; dryRun?: boolean };
  listChanges: Common & { turn?: number };
  revert: Common & { ids: string[]; dryRun?: boolean };
  keep: Common & { ids: string[] };
  reopen: Common & { ids: string[] };
  mendPrompt: Common & { ids: string[] };
  markReviewed: Common & { turn?: number };
  revertAll: Common & { uri?: string; ids?: string[] };
  undo: Common & { decision?: string };
  newSession: Common;
  rewind: Common & { turn?: number; force?: boolean; dryRun?: boolean };
  showReport: Common;
  approveChecks: Common;
  runChecks: Common & { turn?: number };
  dismissCheck: Common & { turn?: number; check: string };
}

/** What some commands add to their result. */
interface Results {
  rewind: RewindResult;
  revert: { files?: { uri: string; office: boolean; now: string; reverted: string }[] };
  listChanges: { folder: string; turn: number; number: number; files: File[] };
  mendPrompt: { prompt: string };
  review: { questions?: string[] };
}

export type CommandResult<Name> =
  | { ok: false; message: string; refused: boolean }
  | ({ ok: true; message: string; decision?: string | null } & (Name extends keyof Results
      ? Results[Name]
      : unknown));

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

export interface OfficeText {
  folder: string;
  text: string | null;
  changes: MarkedChange[];
}

export interface ChangeCause {
  uri: string;
  version: number;
  cause: "reload" | "typing" | "unknown";
}

export interface ModelQuestion {
  question: string;
  model: string;
  seconds: number;
}

export type ModelAnswer = { text: string } | { cause: string; remedy: string };

export const askModelRequest = new RequestType<ModelQuestion, ModelAnswer, void>(
  "undrift/askModel",
);
export const statusNotification = new NotificationType<Status>("undrift/status");
export const marksNotification = new NotificationType<FileMarks>("undrift/marks");
export const changeCauseNotification = new NotificationType<ChangeCause>("undrift/changeCause");
export const showReportNotification = new NotificationType<{ folder: string }>(
  "undrift/showReport",
);
export const reportRequest = new RequestType<
  { folder: string; command: string },
  { html: string },
  void
>("undrift/report");
export const officeTextRequest = new RequestType<SnapshotParams, OfficeText, void>(
  "undrift/officeText",
);
export const snapshotTextRequest = new RequestType<SnapshotParams, Snapshot, void>(
  "undrift/snapshotText",
);

export function rangeOf({ start, end }: Range): vscode.Range {
  return new vscode.Range(start.line, start.character, end.line, end.character);
}
