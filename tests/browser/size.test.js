import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import test from "node:test";
import { gzipSync } from "node:zlib";
import { SOFTWARE_WEBGPU, useChromium } from "./support/browsers.js";
import { dist } from "./support/site.js";

const open = useChromium(SOFTWARE_WEBGPU);

// In gzipped bytes. It only ever moves down: lower it when the first view shrinks, and make room for what you add.
const FIRST_VIEW_CEILING = 1_275_000;

async function firstViewBytes() {
  const bodies = new Map();
  const route = (page) =>
    page.route("**/*", async (request) => {
      const response = await request.fetch();
      bodies.set(response.url(), await response.body());
      await request.fulfill({ response });
    });
  await open("", { route });
  assert.ok([...bodies.keys()].some((url) => url.endsWith(".wasm")));
  return [...bodies.values()].reduce((total, body) => total + gzipSync(body).length, 0);
}

test("the first view is no larger than its ceiling", async (context) => {
  const bytes = await firstViewBytes();
  context.diagnostic(`${bytes} bytes gzipped`);
  assert.ok(bytes <= FIRST_VIEW_CEILING, `${bytes} bytes`);
});

test("the whole site is at most 3 MB gzipped", (context) => {
  const bytes = readdirSync(dist).reduce((total, file) => total + gzipSync(readFileSync(`${dist}/${file}`)).length, 0);
  context.diagnostic(`${bytes} bytes gzipped`);
  assert.ok(bytes <= 3_000_000, `${bytes} bytes`);
});
