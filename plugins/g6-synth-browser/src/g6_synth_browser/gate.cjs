// Runs the Playwright MCP server (the arguments name it) without what would lead out of the browser.
// The server has no setting for these.
const { spawn } = require("node:child_process");
const { createInterface } = require("node:readline");

const RUNS_CODE_ON_THE_HOST = "browser_run_code_unsafe";
const WEB_ADDRESS = /^(https?:\/\/|about:blank$)/i;
// Less than the client waits before it takes the server for dead.
const SCRIPT_MILLISECONDS = 40_000;

const server = spawn(process.execPath, process.argv.slice(2), { stdio: ["pipe", "pipe", "inherit"] });
const send = (stream, message) => stream.write(JSON.stringify(message) + "\n");

const timers = new Map();
const abandoned = new Set();
let ranScript = false;

function fail(id, reason) {
  const result = { content: [{ type: "text", text: `### Error\n${reason}` }], isError: true };
  send(process.stdout, { jsonrpc: "2.0", id, result });
}

// Once the agent has run a script of its own, a page that hangs is its error and not the server's.
function limitTime({ id, params }) {
  ranScript ||= params?.name === "browser_evaluate";
  if (!ranScript) return;
  const giveUp = () => {
    abandoned.add(id);
    fail(id, "The page did not answer in time. A script may still be running in it.");
  };
  timers.set(id, setTimeout(giveUp, SCRIPT_MILLISECONDS));
}

function objection({ name, arguments: given } = {}) {
  if (name === RUNS_CODE_ON_THE_HOST) return `Tool "${name}" not found`;
  if (given?.url && !WEB_ADDRESS.test(given.url)) return "The address must start with http://";
  // The server takes its workspace from here, and with it the files that tools may read and write.
  if (given?._meta !== undefined) return 'There is no parameter "_meta"';
}

createInterface({ input: process.stdin })
  .on("line", (line) => {
    const message = JSON.parse(line);
    if (message.method === "tools/call") {
      const reason = objection(message.params);
      if (reason) return fail(message.id, reason);
      limitTime(message);
    }
    send(server.stdin, message);
  })
  // However the client ends, the server sees its input close, and closes the browser.
  .on("close", () => server.stdin.end());

createInterface({ input: server.stdout }).on("line", (line) => {
  const message = JSON.parse(line);
  if (!message.method) {
    clearTimeout(timers.get(message.id));
    timers.delete(message.id);
    if (abandoned.delete(message.id)) return;
  }
  if (message.result?.tools) {
    message.result.tools = message.result.tools.filter((tool) => tool.name !== RUNS_CODE_ON_THE_HOST);
  }
  send(process.stdout, message);
});

server.on("close", (status) => process.exit(status ?? 1));
