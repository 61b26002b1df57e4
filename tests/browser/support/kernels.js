// The test kernels and the gallery, run on a browser's GPU and on the simulator.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";

const read = (path) => readFileSync(new URL(path, import.meta.url), "utf8");
const keysOf = (link) => Object.fromEntries(new URLSearchParams(link));

const [header, ...sections] = read("../../data/kernels.txt").split("\n## ");
const part = (name) => header.split(`\n${name}:`)[1].split("\n\n")[0].trim();
const language = sections.map((section) => {
  const [name, ...lines] = section.split("\n");
  const [inside, outside = ""] = lines.join("\n").split("\n--\n").reverse();
  return [
    name,
    {
      ...keysOf(part("launch")),
      options: "-D FROM_OPTIONS=4",
      source: part("harness")
        .replace("OUTSIDE", () => outside)
        .replace("INSIDE", () => inside),
    },
  ];
});
const gallery = readdirSync(new URL("../../../content/gallery", import.meta.url)).map((file) => {
  const source = read(`../../../content/gallery/${file}`);
  return [file, { ...keysOf(source.split("\n")[1].replace("// Launch: ", "")), source }];
});

// The native tests hold the simulator to PoCL, with the same tolerance.
async function differenceInPage(experiment) {
  const ours = await ndrangeLab.run({ ...experiment, engine: "gpu", check: "never" });
  if (ours.status !== "ran" || ours.engine !== "gpu" || ours.findings)
    return JSON.stringify([ours.errors, ours.findings]);
  const { status, errors, buffers, engine } = await ndrangeLab.run({ ...experiment, engine: "simulator" });
  if (status !== "ran") return `the simulator did not run it: ${JSON.stringify(errors)}`;
  if (Object.keys(buffers).length === 0) return "it has no buffer to compare";
  for (const [name, values] of Object.entries(buffers)) {
    const isFloat = new RegExp(`float\\d* \\*${name}\\b`).test(experiment.source) || !values.every(Number.isInteger);
    const index = values.findIndex(
      (value, at) =>
        !Object.is(value, ours.buffers[name][at]) &&
        !(isFloat && Math.abs(value - ours.buffers[name][at]) <= 1e-5 * Math.max(1, Math.abs(value))),
    );
    if (index >= 0) return `${name}[${index}] is ${ours.buffers[name][index]}, and ${values[index]} on the ${engine}`;
  }
  return null;
}

export async function assertEnginesAgree(page, kernels) {
  const differences = [];
  for (const [name, experiment] of kernels) {
    const difference = await page.evaluate(differenceInPage, experiment);
    if (difference) differences.push(`${name}: ${difference}`);
  }
  assert.deepEqual(differences, []);
}

export async function assertKernelsAgree(page, context) {
  const kernels = [...language, ...gallery].filter(([name]) => !name.endsWith("(simulator)"));
  await assertEnginesAgree(page, kernels);
  context.diagnostic(`${kernels.length} kernels`);
  assert.ok(kernels.length >= 70);
}
