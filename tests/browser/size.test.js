import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import test from "node:test";
import { gzipSync } from "node:zlib";
import { SOFTWARE_WEBGPU, useChromium } from "./support/browsers.js";
import { dist } from "./support/site.js";

const open = useChromium(SOFTWARE_WEBGPU);

test("the first view is at most 750 KB gzipped", async (context) => {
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
  assert.ok(bytes <= 750_000, `${bytes} bytes`);
});

test("the whole site is at most 3 MB gzipped", (context) => {
  const bytes = readdirSync(dist).reduce((total, file) => total + gzipSync(readFileSync(`${dist}/${file}`)).length, 0);
  context.diagnostic(`${bytes} bytes gzipped`);
  assert.ok(bytes <= 3_000_000, `${bytes} bytes`);
});
