// Tells undrift of OpenCode's turns, in the words of Claude Code's hooks.
// `undrift install opencode` writes this file anew, and `undrift uninstall` deletes it.
import { spawn } from "node:child_process";

const HOOK = {};

const TIMEOUT_MS = 30_000;

/** undrift's reply. Whatever goes wrong, OpenCode carries on. */
function run(payload) {
  return new Promise((resolve) => {
    const command = (process.platform === "win32" && HOOK.windows) || HOOK.command;
    const stdio = ["pipe", "pipe", "ignore"];
    const child = spawn(command, { shell: true, stdio, windowsHide: true, timeout: TIMEOUT_MS });
    let output = "";
    child.stdout.on("data", (data) => (output += data));
    child.on("error", () => resolve(""));
    child.on("exit", (_, signal) => signal && resolve(""));
    child.on("close", () => resolve(output));
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify(payload));
  }).then((output) => JSON.parse(output || "{}"));
}

export const Undrift = async ({ client, directory }) => {
  const roots = new Map();
  const turns = new Map(); // by session, while it is at work
  let queue = Promise.resolve(); // OpenCode does not wait for events, so this keeps their order.

  /** A subagent has a session of its own, below its parent's. */
  async function rootOf(id) {
    if (!roots.has(id)) {
      const parent = (await client.session.get({ path: { id } })).data?.parentID;
      roots.set(id, parent ? await rootOf(parent) : id);
    }
    return roots.get(id);
  }

  function fire(event, id, fields, turn) {
    const tell = async () => {
      const root = await rootOf(id);
      const who = { session_id: root, agent_id: root === id ? "" : id, cwd: directory };
      const reply = await run({ hook_event_name: event, ...who, ...fields });
      if (reply.systemMessage) {
        const body = { message: reply.systemMessage, variant: "warning" };
        client.tui.showToast({ body }).catch(() => {});
      }
      if (reply.decision === "block") {
        turns.set(id, turns.get(id) ?? { ...turn });
        const parts = [{ type: "text", text: reply.reason, synthetic: true }];
        const body = { parts, agent: turn?.agent, model: turn?.model };
        client.session.promptAsync({ path: { id }, body }).catch(() => {});
      }
    };
    return (queue = queue.then(tell).catch(() => {}));
  }

  async function fireForTool(event, { sessionID, tool }, args) {
    if (HOOK.tools.includes(tool)) {
      await fire(event, sessionID, { tool_name: tool, tool_input: args });
    }
  }

  return {
    "chat.message": async ({ sessionID }, { message, parts }) => {
      // A message typed during a turn keeps that turn's id.
      const id = turns.get(sessionID)?.id ?? message.id;
      turns.set(sessionID, { id, agent: message.agent, model: message.model });
      // Attached files and undrift's feedback are synthetic.
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      const text = typed.map((part) => part.text).join("\n");
      // `opencode run` puts its argument in quotes.
      const prompt = /^"((?:\\"|[^"])*)"$/.exec(text)?.[1].replaceAll('\\"', '"') ?? text;
      if (prompt) {
        await fire("UserPromptSubmit", sessionID, { prompt, prompt_id: id });
      }
    },
    "tool.execute.before": (input, { args }) => fireForTool("PreToolUse", input, args),
    "tool.execute.after": (input) => fireForTool("PostToolUse", input, input.args),
    "experimental.text.complete": async ({ sessionID }, { text }) => {
      Object.assign(turns.get(sessionID) ?? {}, { answer: text });
    },
    event: async ({ event: { type, properties } }) => {
      const turn = turns.get(properties?.sessionID);
      const part = properties?.part;
      if (type === "session.error" && turn) {
        turn.status = "error";
      } else if (type === "session.idle") {
        turns.delete(properties.sessionID);
        const fields = { last_assistant_message: turn?.answer, status: turn?.status };
        await fire("Stop", properties.sessionID, fields, turn);
      } else if (type === "message.part.updated" && part.state?.status === "error") {
        await fireForTool("PostToolUse", part, part.state.input); // A failed tool has no "after".
      }
    },
    // `opencode run` ends as soon as the session is idle, and would leave the turn open.
    dispose: async () => {
      await queue;
      await Promise.all([...turns.keys()].map((id) => fire("Stop", id, { status: "aborted" })));
    },
  };
};
