import type { Gateway } from "./gateway.js";

/** Returns a `fetch` that hands each request to the gateway, for a client in this process. */
export function fetchThrough(gateway: Gateway): typeof fetch {
  return (input, init) =>
    new Promise((resolve, reject) => {
      const { pathname, search } = new URL(String(input));
      const headers = Object.fromEntries(new Headers(init?.headers));
      const left = new AbortController();
      let stream: ReadableStreamDefaultController<Uint8Array> | undefined;
      const body = new ReadableStream<Uint8Array>({
        start(controller) {
          stream = controller;
        },
        cancel() {
          stream = undefined;
          left.abort();
        },
      });
      gateway.answer(
        { method: init?.method ?? "GET", url: pathname + search, headers, body: String(init?.body) },
        {
          begin: (status, contentType) =>
            resolve(new Response(body, { status, headers: { "content-type": contentType } })),
          write: (text) => stream?.enqueue(Buffer.from(text)),
          end: () => stream?.close(),
          cut() {
            const error = new Error("The reply broke off.");
            stream?.error(error);
            reject(error);
          },
        },
        left.signal,
      );
    });
}
