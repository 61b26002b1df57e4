// How the command line's work grows with its job: node benches/growth.js PATH-OF-NDRANGE
// It needs Python, which can read the processor time and the memory of a process that has ended.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const MEASURE = `import resource, subprocess, sys
code = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL).returncode
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(code, usage.ru_utime + usage.ru_stime, usage.ru_maxrss)`;

const PRODUCT = `kernel void product(global const float *a, global const float *b, global float *c) {
  int x = get_global_id(0), y = get_global_id(1), n = get_global_size(0);
  float sum = 0;
  for (int k = 0; k < n; k++) sum += a[y * n + k] * b[k * n + x];
  c[y * n + x] = sum;
}`;
const FILL = "kernel void fill(global float *out) { out[get_global_id(0)] = get_global_id(0) % 1000 / 8.0f; }";

const lines = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join("\n");
const shader = (count) => `@group(0) @binding(0) var<storage, read_write> out: array<i32>;
@compute @workgroup_size(1) fn main() {
${lines(count, (index) => `out[0] += ${index};`)}
}`;

/** Each job's two sizes, of which the second is ten times the work, and its file and command at a size. */
const JOBS = {
  "cost of a product, by its side": [[240, 512], (n) => [PRODUCT, `cost --global ${n}x${n} --local 16x16`]],
  "check, by items": [[1_677_696, 16_777_280], (n) => [FILL, `check --global ${n} --local 64`]],
  "run, by items": [[1_677_696, 16_777_280], (n) => [FILL, `run --global ${n} --local 64`]],
  "run --json, by floats": [[6_710_784, 67_108_864], (n) => [FILL, `run --json --global ${n} --local 64`]],
  "course check, by mistakes": [
    [1000, 10_000],
    (n) => [`course: c\ntitle: C\n${lines(n, (index) => `field ${index}: x`)}`, "course check"],
  ],
  "check of one WGSL function, by lines": [[2000, 20_000], (n) => [shader(n), "check --groups 1"]],
};

const folder = mkdtempSync(join(tmpdir(), "ndrange-lab-"));
const file = join(folder, "input");
const rows = [];
for (const [job, [sizes, at]] of Object.entries(JOBS))
  for (const size of sizes) {
    const [text, command] = at(size);
    writeFileSync(file, text);
    const { stdout } = spawnSync("python3", ["-c", MEASURE, process.argv[2], ...command.split(" "), file]);
    const [exit, seconds, kibibytes] = stdout.toString().split(" ").map(Number);
    rows.push({ job, size, exit, seconds: +seconds.toFixed(3), MiB: Math.round(kibibytes / 1024) });
  }
rmSync(folder, { recursive: true });
console.table(rows);
