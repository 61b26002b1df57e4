// Trunk runs this first. It bundles the editor, writes the manual and the fonts, and gathers content/ into one file.
import { execSync } from "node:child_process";
import { existsSync, readFileSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { basename, sep } from "node:path";
import { BUNDLING } from "./bundling.js";

const folder = process.env.TRUNK_STAGING_DIR;

if (!["esbuild", "marked", "subset-font"].every((name) => existsSync(`node_modules/${name}`)))
  execSync("npm ci --loglevel=error", { stdio: "inherit" });
const { build } = await import("esbuild");
await build({ ...BUNDLING, outdir: folder, minify: true });
const { manual } = await import("./manual.js");
writeFileSync(`${folder}/manual.html`, manual());
const { writeFonts } = await import("./fonts.js");
await writeFonts(folder);

function textOf(file) {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(file));
  } catch (cause) {
    throw new Error(`Cannot read ${file}. Save it as UTF-8.`, { cause });
  }
}

// Editors and file managers leave files of their own about.
const isContent = (path) => /^[^.].*\.(txt|cl|cu|wgsl)$/.test(basename(path)) && statSync(`content/${path}`).isFile();
const paths = readdirSync("content", { recursive: true }).filter(isContent).sort();
const files = paths.map((path) => [path.replaceAll(sep, "/"), textOf(`content/${path}`)]);
writeFileSync(`${folder}/content.json`, JSON.stringify(Object.fromEntries(files)));
