/** Puts `undrift` on the PATH of the integrated terminal, for those who have only the extension. */
import * as fs from "node:fs/promises";
import * as path from "node:path";
import type * as vscode from "vscode";
import type { Command } from "./cli";
import { WINDOWS } from "./programs";

/** cmd reads a script in the console's code page, which may not be able to spell the path. */
const PROGRAM_VARIABLE = "UNDRIFT_PROGRAM";

/** A launcher in a folder of its own, since the private environment's also has a Python. */
export async function offerInTerminal(
  context: vscode.ExtensionContext,
  command: Command,
): Promise<void> {
  const folder = path.join((context.storageUri ?? context.globalStorageUri).fsPath, "bin");
  const [program, ...args] = command;
  const quoted = command.map((word) => `'${word.replaceAll("'", "'\\''")}'`);
  await fs.mkdir(folder, { recursive: true });
  // On Windows this one serves Git Bash.
  await fs.writeFile(path.join(folder, "undrift"), `#!/bin/sh\nexec ${quoted.join(" ")} "$@"\n`, {
    mode: 0o755,
  });
  const variables = context.environmentVariableCollection;
  if (WINDOWS) {
    const script = `@"%${PROGRAM_VARIABLE}%" ${args.join(" ")} %*\r\n`;
    await fs.writeFile(path.join(folder, "undrift.cmd"), script);
    variables.replace(PROGRAM_VARIABLE, program);
  }
  variables.description = "Adds the `undrift` command";
  // A login shell may reset PATH, and shell integration comes after that.
  variables.append("PATH", `${path.delimiter}${folder}`, {
    applyAtProcessCreation: true,
    applyAtShellIntegration: true,
  });
}
