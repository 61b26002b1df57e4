// Times `ndrange grade` on classes of several sizes: node benches/marking.js PATH-OF-NDRANGE
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const SIZES = [50, 100, 200, 400];
const ROUNDS = 3;
/** One answer in so many never ends. */
const ENDLESS_EVERY = 50;

// Every second one, so that the heavy ones, such as the blur, are among them.
const files = readdirSync("content/exercises")
  .sort()
  .filter((_, place) => place % 2 === 0);
const texts = files.map((file) => readFileSync(`content/exercises/${file}`, "utf8"));

function answersTo(text) {
  const listing = (name) => new RegExp(`^${name}:\\n((?:  .*\\n)+)`, "m").exec(text)[1];
  const reference = listing("reference");
  const wrong = Array.from(text.matchAll(/^wrong: \S+ \| (.*) => (.*)$/gm), ([, old, other]) =>
    reference.replace(old, other),
  );
  const endless = reference.replace(/\}\s*$/, "for (;;) {}\n}");
  return {
    name: /^name: (.*)$/m.exec(text)[1],
    endless,
    usual: [...Array(6).fill(reference), ...wrong, listing("starter")],
  };
}

function writeClass(folder, size) {
  mkdirSync(folder);
  const exercises = texts.map(answersTo);
  for (let student = 0; student < size; student++) {
    const answers = exercises.map(({ name, endless, usual }, place) => {
      const turn = student + 7 * place;
      // No two sources are the same, so none is compiled only once for the class.
      return {
        exercise: name,
        source: `${turn % ENDLESS_EVERY ? usual[turn % usual.length] : endless}// ${student}\n`,
      };
    });
    const file = { format: "ndrange-lab hand-in", version: 1, course: "bench", student: `Student ${student}`, answers };
    writeFileSync(join(folder, `${student}.json`), JSON.stringify(file));
  }
}

function grade(course, folder) {
  const started = performance.now();
  const { stdout } = spawnSync(process.argv[2], ["grade", course, folder, "--json"], { maxBuffer: 2 ** 28 });
  const seconds = (performance.now() - started) / 1000;
  const marks = JSON.parse(stdout).files.flatMap((file) => file.marks);
  return { seconds, answers: marks.length, solved: marks.filter((mark) => mark.solved).length };
}

const folder = mkdtempSync(join(tmpdir(), "ndrange-lab-"));
const course = join(folder, "course.txt");
writeFileSync(course, ["course: bench\ntitle: Bench\n", ...texts].join("\n"));
const rows = SIZES.map((students) => {
  writeClass(join(folder, `${students}`), students);
  const runs = Array.from({ length: ROUNDS }, () => grade(course, join(folder, `${students}`)));
  const { seconds, ...counts } = runs.sort((one, other) => one.seconds - other.seconds)[ROUNDS >> 1];
  return {
    students,
    ...counts,
    seconds: +seconds.toFixed(1),
    "ms for each student": Math.round((1000 * seconds) / students),
  };
});
rmSync(folder, { recursive: true });
console.table(rows);
