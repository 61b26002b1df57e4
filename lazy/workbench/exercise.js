// An exercise's card, above the editor: its task, its hints and its grade.
import { button, link, make, mark, prose, refill } from "../dom.js";
import { keysOf, linkWith } from "../link.js";
import { isAllSaved, save, workOn } from "./saved.js";
import { editor } from "./source.js";
import { page, state, update, watch } from "./state.js";

/** @type {Exercise[]} */
let all = [];
/** @type {Exercise | undefined} */
let current;
/** @type {{ source: string, outcomes: Outcome[] } | undefined} */
let last;

export const exerciseView = make("section", { className: "exercise", ariaLabel: "Exercise", hidden: true });

/** @param {Exercise} exercise @param {string} [how] */
function open({ name, link: launch, starter }, how = "open") {
  const given = how === "complete" ? keysOf(location.hash, ["exercise"]) : {};
  page.change(how, linkWith(launch, { ...given, source: workOn(name).source.trim() ? workOn(name).source : starter }));
}

/** @param {Outcome} outcome */
function visit({ link: launch, failure }) {
  const item = failure?.item ? { item: `{${failure.item}}` } : undefined;
  page.change("open", linkWith(launch, { source: editor.source(), ...item }));
  update({ element: failure?.element ?? undefined });
}

/** @param {Exercise} exercise */
async function grade({ name }) {
  const source = editor.source();
  /** @type {Outcome[] | undefined} */
  const graded = await page.grade(name, source).catch(complain);
  if (!graded || current?.name !== name || source !== editor.source()) return;
  last = { source, outcomes: graded };
  const failed = graded.find(({ failure }) => failure);
  save(name, failed ? { source } : { source, solved: true });
  if (failed) visit(failed);
  render();
}

/** @param {Error} error */
function complain({ message }) {
  exerciseView.append(make("p", { className: "wrong" }, message));
  return undefined;
}

/** @param {Outcome[]} graded @param {Exercise | undefined} next */
function gradeView(graded, next) {
  const failed = graded.find(({ failure }) => failure);
  const launches = graded.map((outcome) =>
    link(`${outcome.failure ? "✗" : "✓"} ${outcome.title}`, () => visit(outcome)),
  );
  const verdict = failed?.failure
    ? [make("b", { className: "wrong" }, `Not yet, with ${failed.title}. `), failed.failure.message]
    : [
        make("b", { className: "local" }, "Solved. "),
        "Every launch is right, and the checks find nothing. ",
        next ? link("Next exercise", () => open(next)) : "",
      ];
  return [
    make("p", { className: "grade" }, ...verdict),
    make("p", { className: "launches" }, ...launches, mark("modelled")),
  ];
}

function render() {
  const exercise = current;
  if (!exercise) return;
  const { name, task, hints, starter } = exercise;
  const shown = workOn(name).hints;
  const choice = make(
    "select",
    { ariaLabel: "Exercise" },
    ...all.map(
      (own, place) =>
        new Option(
          `${place + 1}. ${own.title}${workOn(own.name).solved ? " ✓" : ""}`,
          own.name,
          false,
          own === exercise,
        ),
    ),
  );
  choice.onchange = () => open(all[choice.selectedIndex]);
  const hint = () => {
    save(name, { hints: Math.min(shown + 1, hints.length) });
    render();
  };
  refill(exerciseView, [
    make(
      "div",
      { className: "toolbar" },
      choice,
      button("Check my answer", () => grade(exercise), { className: "fix" }),
      button("Hint", hint, { ariaDisabled: String(shown >= hints.length) }),
      link("Start again", () => editor.type(starter)),
    ),
    make("p", { className: "task" }, ...prose(task)),
    ...hints
      .slice(0, shown)
      .map((text, place) =>
        make("p", { className: "hint" }, make("b", {}, `Hint ${place + 1} of ${hints.length}. `), ...prose(text)),
      ),
    make(
      "div",
      { role: "status" },
      ...(last?.source === editor.source() ? gradeView(last.outcomes, all[all.indexOf(exercise) + 1]) : []),
    ),
    !isAllSaved() &&
      make(
        "p",
        { className: "wrong" },
        "This browser is not saving your work. The page's link holds your present answer.",
      ),
  ]);
}

editor.element.addEventListener("edit", () => {
  if (!current) return;
  save(current.name, { source: editor.source() });
  render();
});

watch(["keys"], () => {
  const { keys } = state;
  const name = keys.get("exercise");
  exerciseView.hidden = !name;
  if (name === current?.name && (keys.has("source") || keys.has("sourceZ") || keys.has("args"))) return render();
  current = last = undefined;
  if (!name) return;
  all = page.exercises();
  if (!all.length) return;
  current =
    name === "next" ? (all.find((own) => !workOn(own.name).solved) ?? all[0]) : all.find((own) => own.name === name);
  if (!current)
    return refill(exerciseView, [
      make(
        "p",
        {},
        `There is no exercise called “${name.slice(0, 40)}”. `,
        link("Open the first", () => open(all[0])),
      ),
    ]);
  if (!keys.has("source") && !keys.has("sourceZ")) open(current, "complete");
  render();
});
