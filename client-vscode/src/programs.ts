/** Finding and running other programs. */
import { execFile } from "node:child_process";
import { readdir } from "node:fs/promises";
import { homedir } from "node:os";
import * as path from "node:path";
import { causeOf } from "./text";

export const WINDOWS = process.platform === "win32";

/** A program that takes longer than this to say that it works is passed over. */
const PROBE_TIMEOUT_MS = 30_000;

export type Log = (line: string) => void;

/** The programs on PATH whose name, less any `.exe`, matches `name`, in PATH's order. */
export async function onPath(name: RegExp): Promise<string[]> {
  // A relative entry would let the current folder choose the program.
  const folders = (process.env.PATH ?? "").split(path.delimiter).filter((f) => path.isAbsolute(f));
  const found = [];
  for (const folder of new Set(folders)) {
    const files = await readdir(folder).catch(() => []);
    const matches = files.filter((file) => name.test(file.replace(/\.exe$/i, "")));
    found.push(...matches.sort().map((file) => path.join(folder, file)));
  }
  return found;
}

interface Options {
  /** By default the home folder, away from the workspace. */
  cwd?: string;
  signal?: AbortSignal;
  timeout?: number;
  /** An exit code that is no failure if there is output. */
  reportingCode?: number;
}

/** Runs a program to its end, and gives its output. A failure quotes its last line of errors. */
export function run(program: string, args: string[], log: Log, given: Options): Promise<string> {
  return new Promise((resolve, reject) => {
    const env = {
      ...process.env,
      PYTHONIOENCODING: "utf-8",
      NO_COLOR: "1",
      FORCE_COLOR: undefined,
    };
    const options = { cwd: homedir(), ...given, env, windowsHide: true, maxBuffer: Infinity };
    const child = execFile(program, args, options, (error, stdout, stderr) => {
      if (!error || (stdout && error.code === (given.reportingCode ?? 0))) {
        resolve(stdout);
      } else {
        const lastLine = stderr.match(/.*\S/g)?.at(-1);
        reject(new Error(lastLine ?? error.message));
      }
    });
    for (const stream of [child.stdout, child.stderr]) {
      stream?.on("data", (text: string) => {
        log(text.trimEnd());
      });
    }
  });
}

/** The first of `programs` that succeeds with `args`. The log says why the others did not. */
export async function firstWorking(
  programs: string[],
  args: string[],
  log: Log,
): Promise<string | undefined> {
  for (const program of programs) {
    try {
      await run(program, args, () => undefined, { timeout: PROBE_TIMEOUT_MS });
      return program;
    } catch (error) {
      log(`Passed over ${program}: ${causeOf(error)}`);
    }
  }
  return undefined;
}
