/**
 * The private Python environment for the wheel that the extension carries. It is unpacked from the
 * extension's own Python if there is one, and otherwise made with the machine's Python and pip.
 *
 * Each set-up gets a new folder, named after a hash of its sources and marked ready last. So half an
 * environment is never used, and none changes under a server that another window still runs.
 * An update deletes the extension's folder while hooks go on running. So nothing runs from there,
 * and hooks reach the environment in use through a link.
 */
import { createHash, randomUUID } from "node:crypto";
import { createReadStream } from "node:fs";
import * as fs from "node:fs/promises";
import * as path from "node:path";
import { lock } from "proper-lockfile";
import { extract } from "tar/extract";
import type { Command } from "./cli";
import { firstWorking, type Log, onPath, run, WINDOWS } from "./programs";
import { causeOf } from "./text";

/** The file that marks a finished environment. Its time is that of the last use. */
const READY = "ready";
const KEEP_UNUSED_MS = 14 * 24 * 60 * 60 * 1000;
const WAIT_FOR_OTHER_WINDOW = { retries: 30 * 60, factor: 1, minTimeout: 1000 };

const PYTHON_NAME = WINDOWS ? /^(py|python3?)$/ : /^python(3(\.\d+)?)?$/;
// Debian's Python lacks ensurepip until python3-venv is installed.
const PYTHON_PROBE =
  "import sys; sys.version_info >= (3, 11) or sys.exit('older than 3.11'); import ensurepip, venv";
// Compiled now, so that no hook waits for that. Python compiles the rest as it first imports it.
const INSTALL_WHEEL = `
import compileall, sys, sysconfig, zipfile
packages = sysconfig.get_path("purelib")
zipfile.ZipFile(sys.argv[1]).extractall(packages)
compileall.compile_dir(f"{packages}/undrift", quiet=1)
`;

export interface Setup {
  wheel: string;
  /** An archive of Python and the wheel's dependencies, in a self-contained extension. */
  runtime: string | undefined;
  /** The folder that holds the environments, and nothing else. */
  storage: string;
  /** Where the link to the environment in use goes. */
  link: string;
  log: Log;
  progress: (step: string) => void;
  signal: AbortSignal;
}

export interface Installation {
  /** Runs undrift by a path that no other window's update changes, as a server needs. */
  server: Command;
  /** Runs undrift by a path that lasts, which `install` writes into the hooks. */
  command: Command;
}

/** An environment that has the wheel, set up now if need be. */
export async function privateInstallation(setup: Setup): Promise<Installation> {
  const hash = createHash("sha256").update(await fs.readFile(setup.wheel));
  for await (const chunk of setup.runtime ? createReadStream(setup.runtime) : []) {
    hash.update(chunk as Buffer);
  }
  const prefix = `${hash.digest("hex").slice(0, 12)}-`;
  await fs.mkdir(setup.storage, { recursive: true });
  const environment = (await findReady(setup, prefix)) ?? (await createOnce(setup, prefix));
  await fs.writeFile(path.join(environment, READY), "");
  const lasting = await pointAt(environment, setup.link).catch((error: unknown) => {
    setup.log(`Hooks must be connected again after an update: ${causeOf(error)}`);
    return environment;
  });
  return { server: undriftIn(environment), command: undriftIn(lasting) };
}

/** Replaces `link` in one step where the system can, since a hook may run at any moment. */
async function pointAt(environment: string, link: string): Promise<string> {
  if (!(await leadsTo(link, environment))) {
    const fresh = `${link}-${randomUUID()}`;
    await fs.symlink(environment, fresh, "junction");
    if (WINDOWS) {
      await fs.rm(link, { force: true });
    }
    await fs.rename(fresh, link);
  }
  return link;
}

async function leadsTo(link: string, environment: string): Promise<boolean> {
  const target = await fs.realpath(link).catch(() => undefined);
  return target === (await fs.realpath(environment));
}

async function findReady({ storage, log }: Setup, prefix: string): Promise<string | undefined> {
  for (const name of await fs.readdir(storage)) {
    const environment = path.join(storage, name);
    if (name.startsWith(prefix) && (await lastUse(environment)) !== undefined) {
      // An environment breaks when the Python that made it is removed or upgraded.
      const [python, ...args] = undriftIn(environment);
      if (await firstWorking([python], [...args, "--help"], log)) {
        return environment;
      }
    }
  }
  return undefined;
}

async function createOnce(setup: Setup, prefix: string): Promise<string> {
  setup.progress("Waiting for other windows");
  // The lock goes stale within seconds if its window dies.
  const release = await lock(setup.storage, {
    retries: WAIT_FOR_OTHER_WINDOW,
    onCompromised: (error) => {
      setup.log(`Lost the set-up lock: ${error.message}`);
    },
  });
  try {
    await removeUnused(setup);
    return (await findReady(setup, prefix)) ?? (await create(setup, prefix));
  } finally {
    await release().catch(() => undefined); // it fails only if the lock is gone already
  }
}

async function create(setup: Setup, prefix: string): Promise<string> {
  const { wheel, runtime, storage, log, signal } = setup;
  const environment = await fs.mkdtemp(path.join(storage, prefix));
  log(`Setting up ${path.basename(wheel)} in ${environment}`);
  await (runtime ? unpack(runtime, environment, setup) : installWithPip(environment, setup));
  const [python, ...args] = undriftIn(environment);
  await run(python, [...args, "--help"], () => undefined, { signal });
  await fs.writeFile(path.join(environment, READY), "");
  return environment;
}

async function unpack(runtime: string, environment: string, setup: Setup): Promise<void> {
  const { wheel, log, progress, signal } = setup;
  progress("Unpacking undrift and its Python");
  await extract({ file: runtime, cwd: environment, strict: true, preserveOwner: false });
  await run(pythonIn(environment), ["-I", "-c", INSTALL_WHEEL, wheel], log, { signal });
}

async function installWithPip(environment: string, setup: Setup): Promise<void> {
  const { wheel, log, progress, signal } = setup;
  progress("Looking for Python");
  const python = await firstWorking(await onPath(PYTHON_NAME), ["-I", "-c", PYTHON_PROBE], log);
  if (!python) {
    throw new Error("found no Python 3.11 or later, with its venv module, on PATH");
  }
  log(`Using ${python}`);
  progress("Creating a Python environment");
  await run(python, ["-I", "-m", "venv", environment], log, { signal });
  progress("Installing undrift and its grammars");
  const install = ["install", "--no-input", "--disable-pip-version-check", "--prefer-binary"];
  // `--no-user` overrides a pip configuration that would install outside the environment.
  const pip = ["-I", "-m", "pip", ...install, "--no-user", wheel];
  await run(pythonIn(environment), pip, log, { signal });
}

/** Removes what interrupted set-ups left, and environments that no window or hook needs. */
async function removeUnused({ storage, link, log }: Setup): Promise<void> {
  for (const name of await fs.readdir(storage)) {
    const environment = path.join(storage, name);
    const idleMs = Date.now() - ((await lastUse(environment)) ?? 0);
    if (idleMs > KEEP_UNUSED_MS && !(await leadsTo(link, environment))) {
      await fs.rm(environment, { recursive: true, force: true }).catch((error: unknown) => {
        log(`Could not remove ${environment}: ${causeOf(error)}`);
      });
    }
  }
}

async function lastUse(environment: string): Promise<number | undefined> {
  const marker = await fs.stat(path.join(environment, READY)).catch(() => undefined);
  return marker?.mtimeMs;
}

/** Not pip's `undrift` script, which names the Python behind a link. Python keeps the path given. */
function undriftIn(environment: string): Command {
  // -I keeps out the workspace's modules, and the user's PYTHONPATH and PYTHONHOME.
  return [pythonIn(environment), "-I", "-m", "undrift"];
}

/** The same in both kinds of environment, so that hooks outlast a change from one to the other. */
function pythonIn(environment: string): string {
  return path.join(environment, WINDOWS ? "Scripts/python.exe" : "bin/python");
}
