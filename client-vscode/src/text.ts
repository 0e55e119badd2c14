const ZERO_WIDTH_SPACE = "\u200b";

/**
 * Keeps users' text from being read as markup where VS Code offers no escape: `$(icon)` in the
 * status bar and code lenses, and `[link](command:...)` in notifications and input boxes.
 */
export function inert(text: string): string {
  return text.replace(/([$\]])\(/g, `$1${ZERO_WIDTH_SPACE}(`);
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

/** One line of Markdown that renders as `text`. */
export function escaped(text: string): string {
  return oneLine(text).replace(/[!-/:-@[-`{-~]/g, "\\$&");
}

/** A block of HTML that shows `lines` as removed text. */
export function inRed(lines: string[]): string {
  const style =
    "color:var(--vscode-editorError-foreground);background-color:var(--vscode-diffEditor-removedLineBackground);";
  const asText = (line: string) =>
    line
      .replaceAll("\t", "    ")
      .replace(/[!-/:-@[-`{-~]/g, (mark) => `&#${mark.charCodeAt(0)};`)
      .replace(/(?<!\S) /g, "&nbsp;");
  const rows = lines.map((line) => `<span style="${style}">${asText(line)}</span>`);
  return `<p><samp>${rows.join("<br>")}</samp></p>`;
}

export function shortened(text: string, length: number): string {
  const characters = Array.from(text);
  return characters.length > length ? `${characters.slice(0, length - 1).join("")}…` : text;
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function listed(items: string[]): string {
  return new Intl.ListFormat("en-GB").format(items);
}

export function causeOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
