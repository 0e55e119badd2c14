/** The life of the language server, and the one way to talk to it. */
import * as vscode from "vscode";
import { ExecuteCommandRequest, type LanguageClient } from "vscode-languageclient/node";
import { Cli, type Command } from "./cli";
import { createClient } from "./client";
import { findInstallation } from "./lookup";
import { showBriefly, showUntilClosed } from "./notify";
import * as protocol from "./protocol";
import { offerInTerminal } from "./terminal";
import { causeOf } from "./text";

/** A server that ends twice within this time is not started a third time. */
const CRASH_WINDOW_MS = 3 * 60 * 1000;

/** The server's status, or the extension's own while there is no server. */
export interface Status extends Omit<protocol.Status, "state"> {
  state: protocol.State | "starting" | "noFolder";
}

export class Server {
  status: Status = ownStatus("starting", "Starting");
  private readonly changed = new vscode.EventEmitter<Status>();
  readonly onStatus = this.changed.event;
  private readonly reportWanted = new vscode.EventEmitter<string>();
  /** Gives the URI of the folder whose report the user asked for. */
  readonly onShowReport = this.reportWanted.event;
  private readonly marked = new vscode.EventEmitter<protocol.FileMarks>();
  readonly onMarks = this.marked.event;

  private client: LanguageClient | undefined;
  private command: Command | undefined;
  private queue = Promise.resolve();
  private restartIsQueued = false;
  private lastCrash = 0;
  private closeFailure: (() => void) | undefined;
  private readonly ending = new AbortController();

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  /** Starts or restarts the server. Calls that overlap a restart share the one that follows it. */
  restart(): Promise<void> {
    if (!this.restartIsQueued) {
      this.restartIsQueued = true;
      this.queue = this.queue.then(async () => {
        this.restartIsQueued = false;
        await this.stop();
        await this.start().catch((error: unknown) => {
          this.fail(causeOf(error));
        });
      });
    }
    return this.queue;
  }

  async execute<Name extends keyof protocol.Commands>(
    name: Name,
    argument: protocol.Commands[Name],
  ): Promise<void> {
    const result = await this.send(name, argument);
    if (result.ok) {
      showBriefly(result.message);
    }
  }

  /** If a command is refused and not `quiet`, the server has already shown why. */
  async send<Name extends keyof protocol.Commands>(
    name: Name,
    argument: protocol.Commands[Name],
  ): Promise<protocol.CommandResult<Name>> {
    const client = await this.running();
    const params = { command: `undrift.server.${name}`, arguments: [argument] };
    return (await client.sendRequest(
      ExecuteCommandRequest.type,
      params,
    )) as protocol.CommandResult<Name>;
  }

  /** All the files of a turn, with its changes of every verdict. */
  async filesOf(folder: string, turn: number): Promise<protocol.File[]> {
    const result = await this.send("listChanges", { folder, turn, quiet: true });
    return result.ok ? result.files : [];
  }

  /** The page, with links that run `command`. */
  async report(folder: string, command: string): Promise<string> {
    const client = await this.running();
    return (await client.sendRequest(protocol.reportRequest, { folder, command })).html;
  }

  async officeText(params: protocol.SnapshotParams): Promise<protocol.OfficeText> {
    const client = await this.running();
    return client.sendRequest(protocol.officeTextRequest, params);
  }

  async snapshotText(params: protocol.SnapshotParams): Promise<protocol.Snapshot> {
    const client = await this.running();
    return client.sendRequest(protocol.snapshotTextRequest, params);
  }

  /** The command line of the server's undrift, run in `folder`. */
  async cli(folder = vscode.workspace.workspaceFolders?.[0]?.uri): Promise<Cli> {
    await this.queue;
    if (!this.command || !folder) {
      throw new Error(`undrift is not running (${this.status.message})`);
    }
    return new Cli(this.command, folder, this.log.info.bind(this.log));
  }

  reportCause(cause: protocol.ChangeCause): void {
    // The client logs a failure, and the server manages without the message.
    this.client?.sendNotification(protocol.changeCauseNotification, cause).catch(() => undefined);
  }

  async dispose(): Promise<void> {
    this.ending.abort();
    this.changed.dispose();
    this.reportWanted.dispose();
    this.marked.dispose();
    await this.queue;
    await this.stop();
  }

  private async running(): Promise<LanguageClient> {
    await this.queue;
    if (!this.client) {
      throw new Error(`the server is not running (${this.status.message})`);
    }
    return this.client;
  }

  private async start(): Promise<void> {
    const { signal } = this.ending;
    signal.throwIfAborted();
    this.command = undefined;
    this.closeFailure?.();
    if (!vscode.workspace.workspaceFolders?.length) {
      this.announce("noFolder", "No folder is open");
      return;
    }
    this.announce("starting", "Starting");
    const log = this.log.info.bind(this.log);
    const { server, command } = await findInstallation(this.context, log, signal);
    this.command = command;
    await offerInTerminal(this.context, command).catch((error: unknown) => {
      log(`The terminal will not have undrift: ${causeOf(error)}`);
    });
    const client = createClient(server, this.log, () => {
      if (this.client === client) {
        this.recover();
      }
    });
    client.onNotification(protocol.statusNotification, (status) => {
      this.publish(status);
    });
    client.onNotification(protocol.marksNotification, (marks) => {
      this.marked.fire(marks);
    });
    client.onNotification(protocol.showReportNotification, ({ folder }) => {
      this.reportWanted.fire(folder);
    });
    await client.start().catch((error: unknown) => {
      throw new Error(`${server[0]} did not start: ${causeOf(error)}`);
    });
    this.client = client;
  }

  private async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    // The client logs a failure, and kills a server that does not answer.
    await client?.dispose().catch(() => undefined);
  }

  private recover(): void {
    this.client = undefined;
    if (Date.now() - this.lastCrash < CRASH_WINDOW_MS) {
      this.fail("the server keeps ending");
    } else {
      void this.restart();
    }
    this.lastCrash = Date.now();
  }

  private fail(cause: string): void {
    if (!this.ending.signal.aborted) {
      this.log.error(cause);
      this.announce("failed", cause);
      this.closeFailure?.();
      this.closeFailure = showUntilClosed(`undrift is not working: ${cause}`);
    }
  }

  private announce(state: Status["state"], message: string): void {
    this.publish(ownStatus(state, message));
  }

  private publish(status: Status): void {
    this.status = status;
    this.changed.fire(status);
  }
}

function ownStatus(state: Status["state"], message: string): Status {
  return {
    state,
    message,
    count: 0,
    toReview: 0,
    intact: "",
    checkSummary: "",
    reviewSummary: "",
    requestUnknown: false,
    hookFaults: [],
    folders: [],
  };
}
