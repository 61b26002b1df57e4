// Trunk runs this after a build. Its own minifier cannot read the glue that wasm-bindgen writes.
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { transformSync } from "esbuild";

const folder = process.env.TRUNK_STAGING_DIR;
for (const file of readdirSync(folder).filter((name) => process.env.TRUNK_PROFILE === "release" && /^(ndrange-lab-.*|worker)\.js$/.test(name))) {
  const format = file === "worker.js" ? undefined : "esm";
  writeFileSync(`${folder}/${file}`, transformSync(readFileSync(`${folder}/${file}`), { minify: true, format }).code);
}
