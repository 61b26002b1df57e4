import { readFileSync, writeFileSync } from "node:fs";
import { transformSync } from "esbuild";

// Makes wasm-bindgen's output smaller. Trunk's minifier cannot read its glue, and the hash in each import's name does
// not compress. A number of the same length takes the hash's place, so the wasm keeps its layout.
export function shrink(stem, isModule) {
  const [wasm, glue] = [readFileSync(`${stem}_bg.wasm`), readFileSync(`${stem}.js`, "utf8")];
  const [names, counts] = [new Map(), new Map()];
  for (const { name } of WebAssembly.Module.imports(new WebAssembly.Module(wasm))) {
    const [, start] = name.match(/^(__wbg_.*_)[0-9a-f]{16}$/) ?? [];
    if (!start) continue;
    counts.set(start, (counts.get(start) ?? 0) + 1);
    names.set(name, start + String(counts.get(start)).padStart(16, "0"));
    wasm.write(names.get(name), wasm.indexOf(name));
  }
  writeFileSync(`${stem}_bg.wasm`, wasm);
  writeFileSync(`${stem}.js`, transformSync(glue.replace(/__wbg_\w+/g, (name) => names.get(name) ?? name), { minify: true, format: isModule ? "esm" : undefined }).code);
}
