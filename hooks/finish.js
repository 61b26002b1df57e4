// Trunk runs this on a built site. It shrinks the scripts, names the build, sets the content security policy,
// and writes the two workers' scripts.
import { createHash } from "node:crypto";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { withLikeFunctionsTogether } from "./function-order.js";
import { minified, shrinkProgram } from "./shrinking.js";

const folder = process.env.TRUNK_STAGING_DIR;
const read = (file) => readFileSync(`${folder}/${file}`);
const hash = (content, kind = "sha256") => `${kind}-${createHash(kind).update(content).digest("base64")}`;
const listFiles = () =>
  readdirSync(folder)
    .filter((file) => !["index.html", "offline.js"].includes(file))
    .sort();

/** Writes a script from js/ into the site, below the constants that only the build knows. */
function writeScript(file, constants) {
  const declarations = Object.entries(constants).map(([name, value]) => `const ${name} = ${JSON.stringify(value)};\n`);
  const script = declarations.join("") + readFileSync(new URL(`../js/${file}`, import.meta.url));
  writeFileSync(`${folder}/${file}`, minified(script));
}

function onlyFile(description, isWanted) {
  const found = listFiles().filter(isWanted);
  if (found.length !== 1)
    throw new Error(`The site should have one file that is ${description}, but has: ${found.join(", ") || "none"}`);
  return found[0];
}

let page = read("index.html")
  .toString()
  .replace(/<meta name="build".*?<!-- built -->/, "");

/** The two programs that the page does not start itself are known by what they hold, whatever Trunk calls them. */
const isLoadedLater = (file, ending) => file.endsWith(ending) && file !== "worker-loader.js" && !page.includes(file);
const isOfWorker = (file) => read(file).includes("loadWgslReader");
const isGlue = (file) => file.endsWith(".js") && read(file).includes("__wbindgen");
const worker = {
  wasm: onlyFile("the worker's wasm", (file) => isLoadedLater(file, ".wasm") && isOfWorker(file)),
  glue: onlyFile("the worker's glue", (file) => isLoadedLater(file, ".js") && isOfWorker(file)),
};
const wgslReader = {
  wasm: onlyFile("the WGSL reader's wasm", (file) => isLoadedLater(file, ".wasm") && !isOfWorker(file)),
  glue: onlyFile("the WGSL reader's glue", (file) => isLoadedLater(file, ".js") && isGlue(file) && !isOfWorker(file)),
};
const ofPage = {
  wasm: onlyFile("the page's wasm", (file) => file.endsWith(".wasm") && page.includes(file)),
  glue: onlyFile("the page's glue", (file) => isGlue(file) && page.includes(file)),
};
for (const program of [ofPage, worker, wgslReader]) {
  const shrunk = shrinkProgram(read(program.wasm), read(program.glue).toString());
  if (process.env.TRUNK_PROFILE === "release") shrunk.wasm = withLikeFunctionsTogether(shrunk.wasm);
  for (const part of ["wasm", "glue"]) {
    // Trunk has given the page an integrity hash of each file that it preloads.
    page = page.replace(hash(read(program[part]), "sha384"), hash(shrunk[part], "sha384"));
    writeFileSync(`${folder}/${program[part]}`, shrunk[part]);
  }
}
writeScript("worker-loader.js", { WORKER: worker, WGSL_READER: wgslReader });

const hashes = Object.fromEntries(listFiles().map((file) => [file, hash(read(file))]));
const build = createHash("sha256")
  .update(page + JSON.stringify(hashes))
  .digest("hex")
  .slice(0, 16);
writeScript("offline.js", { BUILD: build, FILES: hashes });

// `trunk serve` fills in its reloading script as it serves, and a cache would only get in a developer's way.
const isServed = page.includes("__TRUNK_ADDRESS__");
const scripts = isServed
  ? ["unsafe-inline"]
  : [...page.matchAll(/<script[^>]*>(.*?)<\/script>/gs)].map(([, code]) => hash(code));
const policy = [
  "default-src 'self'",
  `script-src 'self' 'wasm-unsafe-eval' ${scripts.map((source) => `'${source}'`).join(" ")}`,
  "style-src 'self' 'unsafe-inline'",
  "img-src 'self' data:",
  "object-src 'none'",
  "base-uri 'none'",
  "form-action 'none'",
];
const tags = [
  `<meta name="build" content="${build}">`,
  isServed ? "" : '<meta name="offline" content="true">',
  `<meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">`,
  "<!-- built -->",
];
writeFileSync(
  `${folder}/index.html`,
  page.replace(/<meta charset[^>]*>/, (charset) => charset + tags.join("")),
);
