import assert from "node:assert/strict";
import test from "node:test";
import { gzipSync } from "node:zlib";
import { SOFTWARE_WEBGPU, useChromium } from "./support/browsers.js";

const open = useChromium(SOFTWARE_WEBGPU);

test("the first view is at most 400 KB gzipped", async (context) => {
  const bodies = new Map();
  const route = (page) =>
    page.route("**/*", async (request) => {
      const response = await request.fetch();
      bodies.set(response.url(), await response.body());
      await request.fulfill({ response });
    });
  await open("", { route });
  assert.ok([...bodies.keys()].some((url) => url.endsWith(".wasm")));
  const bytes = [...bodies.values()].reduce((total, body) => total + gzipSync(body).length, 0);
  context.diagnostic(`${bytes} bytes gzipped`);
  assert.ok(bytes <= 400_000, `${bytes} bytes`);
});
