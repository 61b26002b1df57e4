// Makes what wasm-bindgen writes smaller, for `finish.js`.
import { transformSync } from "esbuild";

/** The name of an import, and the hash that tells it from others of that name. */
const IMPORT = /(__wbg_\w+_)[0-9a-f]{16}\b/g;
const HASH_DIGITS = 16;

/**
 * Trunk's own minifier gives up on modern syntax, and then leaves a script as it is.
 * @param {string} script
 */
export const minified = (script) => transformSync(script, { minify: true }).code;

/**
 * The imports' hashes do not compress, and stand in both files. Each becomes a count of the same length, so that no offset
 * within the wasm moves.
 * @param {Buffer} wasm
 * @param {string} glue
 */
export function shrinkProgram(wasm, glue) {
  const newNames = new Map();
  const counts = new Map();
  for (const { name } of WebAssembly.Module.imports(new WebAssembly.Module(wasm))) {
    const stem = name.replace(IMPORT, "$1");
    const count = counts.get(stem) ?? 0;
    counts.set(stem, count + 1);
    newNames.set(name, stem + String(count).padStart(HASH_DIGITS, "0"));
  }
  const shrunkWasm = Buffer.from(wasm);
  for (const [name, newName] of newNames) {
    if (newName.length === name.length) shrunkWasm.write(newName, wasm.indexOf(name));
  }
  return { wasm: shrunkWasm, glue: minified(glue.replace(IMPORT, (name) => newNames.get(name) ?? name)) };
}
