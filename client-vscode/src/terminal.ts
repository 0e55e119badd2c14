/** Puts `undrift` on the PATH of the integrated terminal, for those who have only the extension. */
import * as fs from "node:fs/promises";
import * as path from "node:path";
import type * as vscode from "vscode";
import type { Command } from "./cli";
import { WINDOWS } from "./programs";

/** A launcher in a folder of its own, since the private environment's also has a Python and pip. */
export async function offerInTerminal(
  context: vscode.ExtensionContext,
  command: Command,
): Promise<void> {
  const folder = path.join((context.storageUri ?? context.globalStorageUri).fsPath, "bin");
  const script = WINDOWS
    ? `@${command.map((word) => `"${word.replaceAll("%", "%%")}"`).join(" ")} %*\r\n`
    : `#!/bin/sh\nexec ${command.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ")} "$@"\n`;
  await fs.mkdir(folder, { recursive: true });
  await fs.writeFile(path.join(folder, WINDOWS ? "undrift.cmd" : "undrift"), script, {
    mode: 0o755,
  });
  const variables = context.environmentVariableCollection;
  variables.description = "Adds the `undrift` command";
  // A login shell may reset PATH, and shell integration comes after that.
  variables.append("PATH", `${path.delimiter}${folder}`, {
    applyAtProcessCreation: true,
    applyAtShellIntegration: true,
  });
}
