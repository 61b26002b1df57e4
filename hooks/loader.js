import { rmSync } from "node:fs";
import { basename } from "node:path";
import { buildSync } from "esbuild";

// Moves Trunk's loader and wasm-bindgen's glue to the end of the page, so that the wasm waits for no other file.
export function inlineLoader(page, folder) {
  const [script, loader, address] = page.match(/<script[^>]*>\s*(import [^;]* from '([^']+)'.*?)<\/script>/s) ?? [];
  // A loader of another shape still works where it is.
  if (!script) return page;
  const glue = basename(address);
  const stdin = { contents: loader.replace(address, `./${glue}`), resolveDir: folder };
  const [{ text }] = buildSync({ stdin, bundle: true, format: "esm", minify: true, write: false }).outputFiles;
  rmSync(`${folder}/${glue}`);
  const rest = page.replace(script, "").replace(/<link [^>]*rel="?modulepreload[^>]*>/, "");
  return rest.replace("</body>", (end) => `<script type="module" async>${text.trim()}</script>${end}`);
}
