// Trunk runs this on a built site. It names the build, sets the content security policy, and writes the offline worker.
import { createHash } from "node:crypto";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { transformSync } from "esbuild";
import { inlineLoader } from "./loader.js";
import { shrink } from "./shrink.js";

const folder = process.env.TRUNK_STAGING_DIR;
const read = (file) => readFileSync(`${folder}/${file}`);
const hash = (content) => `sha256-${createHash("sha256").update(content).digest("base64")}`;
const listFiles = () => readdirSync(folder).filter((file) => !["index.html", "offline.js"].includes(file)).sort();
const isHashed = (file) => file.startsWith("ndrange-lab-");

let page = read("index.html").toString().replace(/<meta name="build".*?<!-- built -->/, "");
// `trunk serve` fills in its reloading script as it serves, and a cache would only get in a developer's way.
const isServed = page.includes("__TRUNK_ADDRESS__");
if (process.env.TRUNK_PROFILE === "release" && !isServed) {
  listFiles().filter((file) => file.endsWith("_bg.wasm")).forEach((wasm) => shrink(`${folder}/${wasm.replace("_bg.wasm", "")}`, isHashed(wasm)));
  page = page.replace(/(?<=<script>).*?(?=<\/script>)/gs, (code) => transformSync(code, { minify: true }).code);
  page = inlineLoader(page, folder);
}
const files = listFiles();
const build = createHash("sha256").update([page, ...files.map((file) => hash(read(file)))].join()).digest("hex").slice(0, 16);
const scripts = isServed ? ["unsafe-inline"] : [...page.matchAll(/<script[^>]*>(.*?)<\/script>/gs)].map(([, code]) => hash(code));
const policy = [
  "default-src 'self'",
  `script-src 'self' 'wasm-unsafe-eval' ${scripts.map((source) => `'${source}'`).join(" ")}`,
  "style-src 'self' 'unsafe-inline'",
  "img-src 'self' data:",
  "object-src 'none'",
  "base-uri 'none'",
  "form-action 'none'",
];
const tags = `<meta name="build" content="${build}">${isServed ? "" : '<meta name="offline" content="true">'}<meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}"><!-- built -->`;
writeFileSync(`${folder}/index.html`, page.replace(/<meta charset[^>]*>/, (charset) => charset + tags));

const cached = Object.fromEntries(files.map((file) => [isHashed(file) || file === "icon.svg" ? file : `${file}?${build}`, hash(read(file))]));
const worker = readFileSync(new URL("../public/offline.js", import.meta.url), "utf8");
writeFileSync(`${folder}/offline.js`, `const BUILD = "${build}";\nconst FILES = ${JSON.stringify(cached)};\n${worker}`);
