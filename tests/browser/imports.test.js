// The scripts' counterpart of tests/native/architecture.rs.
import assert from "node:assert/strict";
import test from "node:test";
import { build } from "esbuild";
import { BUNDLING } from "../../hooks/bundling.js";

test("no scripts import each other in a circle", async () => {
  const { inputs } = (await build({ ...BUNDLING, metafile: true, write: false, outdir: "unused" })).metafile;
  const waiting = new Set(Object.keys(inputs).filter((file) => file.startsWith("lazy/")));
  assert.ok(waiting.size > 10);
  // A file that imports none of the others is on no circle.
  const isEnd = (file) => !inputs[file].imports.some(({ path }) => waiting.has(path));
  while (waiting.delete([...waiting].find(isEnd)));
  assert.deepEqual([...waiting], []);
});
