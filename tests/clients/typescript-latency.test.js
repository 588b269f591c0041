import assert from "node:assert/strict";
import { after, it } from "node:test";
import { measureLatency } from "../../web-demo/public/lobbyd.js";
import { Region } from "./support/region.js";

const region = new Region(() => {});
await region.listen();
after(() => region.stop());

it("refuses bad input before it sends anything", async (test) => {
  const fetch = test.mock.method(globalThis, "fetch", async () => new Response());

  for (const us of ["us.example.com/ping", "/ping", "http:ping", "wss://example.com", "http://"]) {
    await assert.rejects(measureLatency({ eu: region.url, us }), /TypeError: the URL of us/);
  }
  for (const timeoutMs of [-1, NaN]) {
    await assert.rejects(
      measureLatency({ eu: region.url }, { timeoutMs }),
      /RangeError: timeoutMs/,
    );
  }
  assert.equal(fetch.mock.callCount(), 0);
});

it("takes a timeout with a fraction, or with no end", async () => {
  for (const timeoutMs of [60_000.5, Infinity]) {
    const { eu } = await measureLatency({ eu: region.url }, { timeoutMs });
    assert.equal(typeof eu, "number");
  }
});
