// Trunk runs this to bundle the workbench, CodeMirror and the gallery into one file.
import { execSync } from "node:child_process";
import { existsSync, readFileSync, readdirSync } from "node:fs";

if (!existsSync("node_modules/esbuild")) execSync("npm ci --loglevel=error", { stdio: "inherit" });
const { build } = await import("esbuild");
const gallery = readdirSync("gallery").sort().map((file) => readFileSync(`gallery/${file}`, "utf8"));
await build({
  entryPoints: ["workbench/main.js"],
  outfile: `${process.env.TRUNK_STAGING_DIR}/workbench.js`,
  bundle: true,
  minify: true,
  format: "esm",
  loader: { ".css": "text" },
  define: { GALLERY: JSON.stringify(gallery) },
});
