import { describe, expect, test, vi } from "vitest";
import { assignment, builtin, fail, MODELS, relayTo, responding, scripted, sendEvents, serving } from "./fixtures.js";

const TOO_LONG = {
  anthropic: "prompt is too long: 210000 tokens > 200000 maximum",
  openai: "Your input exceeds the context window of this model.",
  google: "The input token count (2000000) exceeds the maximum number of tokens allowed (1048576).",
  "openai-compatible": "This model's maximum context length is 8192 tokens.",
};

const outcome = async (model, { env }, work = assignment()) =>
  (await builtin(model, env)).run(work).catch((error) => error);

describe.each(MODELS)("%s", (model) => {
  test.each([401, 403, 404])("HTTP %i stops the run, with the reason and without the key", async (status) => {
    const server = await serving((response, { headers }) =>
      fail(response, status, `Not allowed: ${JSON.stringify(headers)}`),
    );
    const error = await outcome(model, server);
    expect(error.name).toBe("FatalError");
    expect(error.message).toMatch(/Not allowed.*\[redacted\]/);
    expect(`${error.stack} ${JSON.stringify(error)}`).not.toContain("fake-");
    expect(server.requests).toHaveLength(1);
  });

  test("a transient failure is retried", async () => {
    const relay = relayTo(await scripted([]));
    const server = await serving((response, request, count) =>
      count < 3 ? fail(response, 429, "Slow down") : relay(response, request),
    );
    expect(await outcome(model, server)).toBe("finished");
  });

  test("a lasting failure is an error of this trial alone", async () => {
    const server = await serving((response) => fail(response, 500, "Out of order"));
    const message = expect.stringContaining("(HTTP 500): Out of order");
    expect(await outcome(model, server)).toMatchObject({ name: "BranchmarkError", message });
    expect(server.requests).toHaveLength(8);
  });

  test("a history that is too long is a stop reason, and a brief that is too long an error", async () => {
    const relay = relayTo(await scripted([{ tool: "shout", input: { word: "a" } }]));
    const server = await serving((response, request, count) =>
      count === 1 ? relay(response, request) : fail(response, 400, TOO_LONG[model.split("/")[0]]),
    );
    expect(await outcome(model, server)).toBe("context-limit");
    expect(await outcome(model, server)).toMatchObject({ name: "BranchmarkError" });
  });

  test("a server that never answers is an error, not a time limit", async () => {
    const work = assignment();
    const error = await outcome(model, await serving(work.expire), work);
    expect(error).toMatchObject({ name: "BranchmarkError", message: expect.stringContaining("answered once") });
  });

  test("a page that is no reply stops the run, and is not an empty answer", async () => {
    const server = await serving((response) => response.end("<html>Welcome</html>"));
    expect(await outcome(model, server)).toMatchObject({
      name: "FatalError",
      message: expect.stringContaining("Welcome"),
    });
  });
});

describe("streams", () => {
  const model = "openai-compatible/m";
  const begin = (response) => sendEvents(response, { choices: [{ delta: { content: "Half" } }] });

  test.each([
    ["ends early", (response) => begin(response).end()],
    ["is cut", (response) => begin(response).write("\n", () => response.destroy())],
    ["reports an error", (response) => sendEvents(begin(response), { error: { message: "Overloaded" } }).end()],
  ])("a reply that %s is asked for again", async (_, breakOff) => {
    const relay = relayTo(await scripted([{ text: "Whole" }]));
    const server = await serving((response, request, count) =>
      count === 1 ? breakOff(response) : relay(response, request),
    );
    const answer = vi.fn();
    expect(await outcome(model, server, assignment({ answer, tools: [] }))).toBe("finished");
    expect(answer.mock.calls).toEqual([["Whole"]]);
  });

  test("failures that use up the time are an error", async () => {
    const work = assignment();
    const server = await serving((response, _, count) => (count < 3 ? fail(response, 503, "Busy") : work.expire()));
    expect(await outcome(model, server, work)).toMatchObject({ name: "BranchmarkError" });
  });

  test("OpenAI's context error inside a stream is a stop reason", async () => {
    const error = { type: "invalid_request_error", code: "context_length_exceeded", message: TOO_LONG.openai };
    const relay = relayTo(await scripted([{ tool: "shout", input: { word: "a" } }]));
    const server = await serving((response, request, count) =>
      count === 1 ? relay(response, request) : sendEvents(response, { type: "error", sequence_number: 1, error }).end(),
    );
    expect(await outcome("openai/gpt-5", server)).toBe("context-limit");
  });

  test.each([
    ["'max_tokens' is too large. The maximum context length is 32768", expect.objectContaining({ name: "FatalError" })],
    ["Output blocked by content filtering policy", "refused"],
  ])("a first call that gets 400, %s", async (reason, expected) => {
    expect(await outcome(model, await serving((response) => fail(response, 400, reason)))).toEqual(expected);
  });

  test("a reply of nothing but thoughts or blanks stays out of the history, since it would be refused", async () => {
    const mock = await responding({ content: " \n", reasoning: "Let me see" });
    const server = await serving(relayTo(mock));
    const remind = vi.fn().mockReturnValueOnce("Go on");
    expect(await outcome(MODELS[0], server, assignment({ remind }))).toBe("finished");
    expect(JSON.parse(server.requests[1].body).messages.map(({ role }) => role)).toEqual(["user"]);
  });

  test("a key that the server echoes stays out of the transcript", async () => {
    const key = "fake-compatible-key";
    const work = assignment();
    await outcome(model, await scripted([{ tool: "shout", input: { word: key } }, { text: `It is ${key}` }]), work);
    expect(work.eventsOf("assistant")[0].text).toBe("It is [redacted]");
    expect(JSON.stringify(work.events).toLowerCase()).not.toContain(key);
  });
});
