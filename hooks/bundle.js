// Trunk runs this to bundle what the page loads only when it is needed: the workbench with its gallery, and the tools.
import { execSync } from "node:child_process";
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { BUNDLING } from "./bundling.js";

if (!existsSync("node_modules/esbuild")) execSync("npm ci --loglevel=error", { stdio: "inherit" });
const { build } = await import("esbuild");
const gallery = readdirSync("gallery")
  .sort()
  .map((file) => readFileSync(`gallery/${file}`, "utf8"));
await build({
  ...BUNDLING,
  outdir: process.env.TRUNK_STAGING_DIR,
  minify: true,
  define: { GALLERY: JSON.stringify(gallery) },
});
