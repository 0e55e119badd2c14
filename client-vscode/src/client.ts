/** The language client's configuration. */
import { homedir } from "node:os";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import type * as vscode from "vscode";
import {
  CloseAction,
  ErrorAction,
  LanguageClient,
  RevealOutputChannelOn,
  ShowMessageNotification,
  ShowMessageRequest,
} from "vscode-languageclient/node";
import type { Command } from "./cli";
import { handleDiagnostics } from "./diff";
import { askModel } from "./model";
import { askForServer, showServerMessage } from "./notify";
import { askModelRequest } from "./protocol";

/** A client that leaves it to `onClosed` to report the server's end or to start another. */
export function createClient(
  [program, ...args]: Command,
  log: vscode.LogOutputChannel,
  onClosed: () => void,
): LanguageClient {
  // The default marks each line of the server's log as an error.
  const forward = (stream: Readable) => {
    createInterface(stream).on("line", (line) => {
      log.info(line);
    });
  };
  const client = new QuietClient(
    "undrift",
    { command: program, args: [...args, "server"], options: { cwd: homedir() } },
    {
      documentSelector: [{ scheme: "file" }],
      outputChannel: log,
      revealOutputChannelOn: RevealOutputChannelOn.Never,
      stdioOptions: { stdout: forward, stderr: forward },
      initializationFailedHandler: () => false,
      errorHandler: {
        error: () => ({ action: ErrorAction.Continue, handled: true }),
        closed: () => {
          onClosed();
          return { action: CloseAction.DoNotRestart, message: "The server ended.", handled: true };
        },
      },
      middleware: { handleDiagnostics },
    },
  );
  client.onNotification(ShowMessageNotification.type, showServerMessage);
  client.onRequest(ShowMessageRequest.type, askForServer);
  client.onRequest(askModelRequest, askModel);
  client.registerFeature({
    fillClientCapabilities: (capabilities) => {
      capabilities.experimental = { undriftReport: true, undriftMarks: true, undriftModel: true };
    },
    initialize: () => undefined,
    getState: () => ({ kind: "static" }),
    clear: () => undefined,
  });
  return client;
}

/** Logs its errors and shows none: its own pop-ups would repeat ours, with links left live. */
class QuietClient extends LanguageClient {
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}
