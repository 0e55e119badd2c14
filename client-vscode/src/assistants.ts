/** Connecting assistants. The command line finds them and writes; this shows and asks. */
import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import * as path from "node:path";
import * as vscode from "vscode";
import type { Cli, Connection } from "./cli";
import { showFailure } from "./notify";
import { showPage } from "./pages";
import type { Server } from "./server";
import { counted, inert, listed } from "./text";

/** A file and not `globalState`, which is shared between machines that each need their hooks. */
const OFFERED = "offered";

export async function offerOnce(server: Server, context: vscode.ExtensionContext): Promise<void> {
  const marker = path.join(context.globalStorageUri.fsPath, OFFERED);
  if (existsSync(marker)) {
    return;
  }
  const cli = await server.cli();
  const { assistants } = await cli.checkup();
  const waiting = assistants.filter((one) => one.found && one.files.length === 0);
  if (assistants.some(({ connected }) => connected)) {
    tickOffConnecting();
  }
  if (waiting.length === 0 || !(await createFirst(marker))) {
    return;
  }
  const [review, learn] = ["Review and Connect", "Learn More"];
  const answer = await vscode.window.showInformationMessage(
    `Connect undrift to ${titlesOf(waiting)}? It then knows each request with no step of yours.`,
    review,
    learn,
    "No Thanks",
  );
  if (answer === review) {
    await reviewAndInstall(cli, [...waiting.map(({ name }) => name), "--user"]);
  } else if (answer === learn) {
    const open = ["workbench.action.openWalkthrough", `${context.extension.id}#start`] as const;
    // VS Code reads extensions' walkthroughs only once one is asked for, too late for that call.
    await vscode.commands.executeCommand(...open);
    await vscode.commands.executeCommand(...open);
  }
}

export async function connect(server: Server): Promise<void> {
  const scope = await pickScope("Connect assistants");
  if (!scope) {
    return;
  }
  const readBack = await vscode.window.showQuickPick(
    [
      { label: "Tell only me", flag: "--no-feedback" },
      {
        label: "Tell the assistant too",
        description: "once per request, to undo or justify",
        flag: "--feedback",
      },
    ],
    { title: "Connect assistants", placeHolder: "When a turn ends with unrequested changes" },
  );
  if (readBack) {
    await reviewAndInstall(await server.cli(scope.folder), [...scope.flags, readBack.flag]);
  }
}

export async function disconnect(server: Server): Promise<void> {
  const scope = await pickScope("Disconnect assistants");
  if (scope) {
    const cli = await server.cli(scope.folder);
    await showPage("undrift uninstall", await cli.uninstall(...scope.flags));
  }
}

export async function doctor(server: Server): Promise<void> {
  const folders = server.status.folders.map(({ uri }) => vscode.Uri.parse(uri));
  const reports = [];
  let problems = 0;
  // A server that failed lists no folder, and the report may say why.
  for (const folder of folders.length > 0 ? folders : [undefined]) {
    const cli = await server.cli(folder);
    const [report, checkup] = await Promise.all([cli.doctor(), cli.checkup()]);
    reports.push(report);
    problems += checkup.problems.length;
  }
  await showPage("undrift doctor", reports.join("\n"));
  const message = `undrift found ${counted(problems, "problem")}. The report says what to do.`;
  if (problems > 0 && (await vscode.window.showWarningMessage(message, "Connect Assistants"))) {
    await connect(server);
  }
}

function pickScope(title: string) {
  const scopes: (vscode.QuickPickItem & { flags: string[]; folder?: vscode.Uri })[] = [
    { label: "For all my projects", flags: ["--user"] },
    ...(vscode.workspace.workspaceFolders ?? []).map(({ name, uri }) => ({
      label: `Only for ${inert(name)}`,
      flags: [],
      folder: uri,
    })),
  ];
  return vscode.window.showQuickPick(scopes, { title });
}

async function reviewAndInstall(cli: Cli, args: string[]): Promise<void> {
  const plan = await cli.install(...args, "--dry-run");
  const due = plan.filter(({ files }) => files.some(({ action }) => action !== "unchanged"));
  if (due.length === 0) {
    announce(plan, "already connected to");
    return;
  }
  await showPage("Hooks to be written", preview(plan));
  const agreed = await vscode.window.showQuickPick([`Connect ${titlesOf(due)}`], {
    placeHolder: "Write what the editor shows? Press Escape to write nothing",
    ignoreFocusOut: true, // the user may go and scroll through it
  });
  if (agreed) {
    const flags = args.filter((arg) => arg.startsWith("--"));
    announce(await cli.install(...due.map(({ name }) => name), ...flags), "connected to");
  }
}

function preview(plan: Connection[]): string {
  const sections = plan.flatMap(({ title, error, files }) => [
    ...(error ? [`${title}: ${error}`] : []),
    ...files
      .filter(({ action }) => action !== "unchanged")
      .map(({ path, action, adds }) => `${title}: ${action} ${path}\n\n${adds.trimEnd()}`),
  ]);
  const heading = "undrift will add this. Your other settings stay as they are.";
  return `${[heading, ...sections].join("\n\n")}\n`;
}

function announce(connections: Connection[], state: string): void {
  if (connections.length === 0) {
    void vscode.window.showInformationMessage("undrift found no assistant that it can connect.");
  }
  for (const { title, error, next_steps } of connections) {
    if (error) {
      void showFailure(`undrift could not connect ${title}: ${error}`);
    } else {
      tickOffConnecting();
      const message = [`undrift is ${state} ${title}.`, ...next_steps].join(" ");
      void vscode.window.showInformationMessage(inert(message));
    }
  }
}

/** Completes the walkthrough's first step. */
function tickOffConnecting(): void {
  void vscode.commands.executeCommand("setContext", "undrift.connected", true);
}

function titlesOf(assistants: { title: string }[]): string {
  return inert(listed(assistants.map(({ title }) => title)));
}

/** Whether this window, of all that start at once, was the one to create `file`. */
export async function createFirst(file: string): Promise<boolean> {
  await mkdir(path.dirname(file), { recursive: true });
  return writeFile(file, "", { flag: "wx" }).then(
    () => true,
    () => false,
  );
}
