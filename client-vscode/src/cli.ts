/** The commands that the server does not offer, and their JSON, as docs/cli.md describes them. */
import type { Uri } from "vscode";
import { type Log, run } from "./programs";

export type Command = [program: string, ...args: string[]];

/** What `install` wrote for one assistant, or would write. */
export interface Connection {
  name: string;
  title: string;
  error: string | null;
  files: { path: string; action: "create" | "update" | "unchanged"; adds: string }[];
  next_steps: string[];
}

export interface Checkup {
  assistants: {
    name: string;
    title: string;
    found: string | null;
    connected: boolean;
    files: string[];
  }[];
  problems: { message: string }[];
}

export interface Reviewer {
  name: string;
  title: string;
  terms: string;
}

export interface ReviewerSettings {
  decided: boolean;
  enabled: boolean;
  use: string;
  available: Reviewer[];
}

const TIMEOUT_MS = 60_000;

export class Cli {
  constructor(
    private readonly command: Command,
    private readonly folder: Uri,
    private readonly log: Log,
  ) {}

  async install(...args: string[]): Promise<Connection[]> {
    // It exits 2 if one assistant's settings cannot be read, and still reports on all.
    const json = await this.run(["install", ...args, "--format", "json"], 2);
    return (JSON.parse(json) as { assistants: Connection[] }).assistants;
  }

  uninstall(...args: string[]): Promise<string> {
    return this.run(["uninstall", ...args]);
  }

  async reviewer(...args: string[]): Promise<ReviewerSettings> {
    const json = await this.run(["reviewer", ...args, "--format", "json"]);
    return JSON.parse(json) as ReviewerSettings;
  }

  async checkup(): Promise<Checkup> {
    return JSON.parse(await this.doctor("--format", "json")) as Checkup;
  }

  doctor(...args: string[]): Promise<string> {
    return this.run(["doctor", ...args], 1);
  }

  private run(args: string[], reportingCode?: number): Promise<string> {
    const [program, ...leading] = this.command;
    const options = { cwd: this.folder.fsPath, timeout: TIMEOUT_MS, reportingCode };
    this.log(`Running undrift ${args.join(" ")} in ${options.cwd}`);
    return run(program, [...leading, ...args], () => undefined, options);
  }
}
