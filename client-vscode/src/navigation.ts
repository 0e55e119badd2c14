import { isDeepStrictEqual } from "node:util";
import * as vscode from "vscode";
import { showDiff } from "./diff";
import { type FindingNode, findingsIn } from "./nodes";
import { showBriefly } from "./notify";
import type { Server } from "./server";

interface Place {
  uri: string;
  position: vscode.Position;
}

/** Opens findings, and remembers the last so that "next" can tell apart two in one place. */
export class Navigator {
  private last: { node: FindingNode; leftAt: Place | undefined } | undefined;

  constructor(private readonly server: Server) {}

  async open(node: FindingNode): Promise<void> {
    if (node.file.deleted) {
      await showDiff(this.server, node);
    } else {
      const { uri, position } = placeOf(node);
      const selection = new vscode.Range(position, position);
      await vscode.commands.executeCommand("vscode.open", vscode.Uri.parse(uri), { selection });
    }
    this.last = { node, leftAt: cursor() };
  }

  async openNext(): Promise<void> {
    const { folders } = this.server.status;
    const nodes = findingsIn(folders).sort((a, b) => compare(placeOf(a), placeOf(b)));
    const next = nodes[this.nextIndex(nodes)] ?? nodes[0];
    if (next) {
      await this.open(next);
      showBriefly(next.finding.message);
    } else {
      showBriefly("undrift has no findings");
    }
  }

  private nextIndex(nodes: FindingNode[]): number {
    const here = cursor();
    if (this.last && isDeepStrictEqual(here, this.last.leftAt)) {
      const { file, finding } = this.last.node;
      const index = nodes.findIndex((n) => n.file.uri === file.uri && n.finding.id === finding.id);
      if (index >= 0) {
        return index + 1;
      }
    }
    return here ? nodes.findIndex((node) => compare(placeOf(node), here) >= 0) : 0;
  }
}

function cursor(): Place | undefined {
  const editor = vscode.window.activeTextEditor;
  return editor && { uri: editor.document.uri.toString(), position: editor.selection.active };
}

function placeOf({ file, finding }: FindingNode): Place {
  const { line, character } = finding.range.start;
  const uri = vscode.Uri.parse(file.uri).toString();
  return { uri, position: new vscode.Position(line, character) };
}

function compare(a: Place, b: Place): number {
  return a.uri.localeCompare(b.uri) || a.position.compareTo(b.position);
}
