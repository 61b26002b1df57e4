// Prints the licences of the libraries that the site carries, for scripts/package.
import { execSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { dirname } from "node:path";
import { build } from "esbuild";
import { BUNDLING } from "./bundling.js";

const output = (command) => execSync(command, { encoding: "utf8", maxBuffer: 2 ** 26 });

const npmPackage = (folder) => ({ ...JSON.parse(readFileSync(`${folder}/package.json`, "utf8")), folder });

function crates() {
  const linked = output(
    "cargo tree --locked --workspace --exclude ndrange-cli --target wasm32-unknown-unknown --edges normal,no-proc-macro --prefix none",
  );
  const { packages } = JSON.parse(
    output("cargo metadata --locked --format-version 1 --filter-platform wasm32-unknown-unknown"),
  );
  const isLinked = ({ name, version, source }) => source && `\n${linked}`.includes(`\n${name} v${version}`);
  return packages.filter(isLinked).map((found) => ({ ...found, folder: dirname(found.manifest_path) }));
}

async function scripts() {
  const { metafile } = await build({ ...BUNDLING, metafile: true, write: false, outdir: "unused" });
  const folders = new Set(
    Object.keys(metafile.inputs).flatMap((file) => file.match(/^node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []),
  );
  return [...folders].sort().map(npmPackage);
}

const fonts = readdirSync("node_modules/@fontsource-variable").map((name) =>
  npmPackage(`node_modules/@fontsource-variable/${name}`),
);
const libraries = [...crates(), ...(await scripts()), ...fonts];
const usersOfText = new Map();
for (const { name, folder } of libraries) {
  for (const file of readdirSync(folder, { withFileTypes: true }).filter(
    (file) => file.isFile() && /^(licen[cs]e|copying|notice)/i.test(file.name),
  )) {
    const text = readFileSync(`${folder}/${file.name}`, "utf8").trim();
    usersOfText.set(text, [...(usersOfText.get(text) ?? []), name]);
  }
}
console.log("NDRange Lab includes Rust's standard library (MIT OR Apache-2.0) and these libraries.\n");
for (const { name, version, license, authors = [] } of libraries)
  console.log([`${name} ${version}: ${license}`, ...authors].join("; "));
for (const [text, users] of usersOfText) console.log(`\n======== ${users.join(", ")}\n\n${text}`);
