// A driver's end of its socket to `node_runner.py`. Each message starts with the request's token, which no test sees.
const { readSync, writeSync } = require("node:fs");

const CHANNEL = 3;
const NEWLINE = 10;
// A test may replace any of these while it runs.
const { parse, stringify } = JSON;
const { allocUnsafeSlow, concat, from: bytesOf } = Buffer;
const { cpuUsage, reallyExit, uptime } = process;

/** The other end sends one line, and then waits. */
function receive() {
  const chunks = [];
  while (chunks.at(-1)?.at(-1) !== NEWLINE) {
    const chunk = allocUnsafeSlow(1 << 16);
    const length = readSync(CHANNEL, chunk, 0, chunk.length, null);
    if (length === 0) reallyExit(0);
    chunks.push(chunk.subarray(0, length));
  }
  const line = concat(chunks);
  const message = parse(line.toString());
  // A request holds the switch, and `Buffer.allocUnsafe` shows a test what other buffers held.
  for (const bytes of [line, ...chunks]) bytes.fill(0);
  return message;
}

/** Waits for a request. Returns its settings, and the ways to speak to the supervisor while it lasts. */
function nextRequest() {
  const { token, ...settings } = receive();
  function send(message) {
    const bytes = bytesOf(`\n${token}${stringify(message)}\n`);
    for (let sent = 0; sent < bytes.length; ) sent += writeSync(CHANNEL, bytes, sent);
    bytes.fill(0);
  }
  function compiling(work) {
    const [cpu, began] = [cpuUsage(), uptime()];
    send({ compiling: true });
    try {
      return work();
    } finally {
      const { user, system } = cpuUsage(cpu);
      send({ compiled: { cpuSeconds: (user + system) / 1e6, wallSeconds: uptime() - began } });
    }
  }
  function recall(key) {
    send({ recall: key });
    return parse(receive());
  }
  const remember = (key, value) => send({ remember: key, value: stringify(value) });
  const memory = {
    /** Returns null for a key that no run has stored. */
    recall,
    remember,
    /** Does work that only some runs must do, and so leaves it out of this run's time. */
    compiling,
    /** Returns what an earlier run has stored for the key, or else does such work and stores its result. */
    once(key, work) {
      const known = recall(key);
      if (known !== null) return known;
      const value = compiling(work);
      remember(key, value);
      return value;
    },
  };
  return { settings, memory, reply: (record) => send({ record }) };
}

/** Output that is still queued when a run ends would be lost. */
function unbufferOutput() {
  for (const stream of [process.stdout, process.stderr]) stream._handle?.setBlocking?.(true);
}

/** For a driver that stays running. `run` returns a record, with `goesOn: false` if the process must be replaced. */
async function serve(run) {
  unbufferOutput();
  for (;;) {
    const { settings, memory, reply } = nextRequest();
    reply({ goesOn: true, ...(settings.files && (await run(settings, memory))) });
  }
}

module.exports = { nextRequest, serve, unbufferOutput };
