// The kernel workbench. The page owns the experiment: this shows it, and asks for edits to it. See src/ui/workbench.rs.
import { argumentForm } from "./arguments.js";
import { bufferView } from "./buffers.js";
import { make } from "./dom.js";
import { createEditor } from "./editor.js";
import { run, stop } from "./simulator.js";
import styles from "./styles.css";

/** @type {(key: string, text: string) => void} */
let edit = () => {};
let keys = new URLSearchParams();
/** @type {Answer | undefined} */
let latest;
/** The types of the parameters that the form was last made for. */
let signature = "";
/** Whether the last edit was made in the editor, so that a changed signature is the visitor's own doing. */
let typing = false;
let runs = 0;

const editor = createEditor((source) => {
  typing = true;
  if (keys.has("sourceZ")) edit("sourceZ", "");
  edit("source", source);
});
const gallery = make("select", { ariaLabel: "Gallery" }, new Option("Gallery…", ""), ...GALLERY.map((file, place) => new Option(file.slice(3, file.indexOf(":")), String(place))));
gallery.onchange = () => {
  const [description, launch, ...lines] = GALLERY[Number(gallery.value)].split("\n");
  gallery.value = "";
  typing = false;
  ndrangeLab.run({ ...Object.fromEntries(new URLSearchParams(launch.replace("// Launch: ", ""))), source: [description, ...lines].join("\n") });
};
const kernels = make("select", { ariaLabel: "Kernel", hidden: true });
kernels.onchange = () => {
  edit("args", "");
  edit("kernel", kernels.value);
};
const options = make("input", { type: "text", ariaLabel: "Build options", placeholder: "Options, such as -D N=4", oninput: () => edit("options", options.value) });
const cancel = make("button", { type: "button", hidden: true, onclick: () => stop("stopped", "CANCELLED", "The run was cancelled.") }, "Cancel");
const progress = make("span", { className: "faint" });
const guess = make("button", { type: "button", className: "link", hidden: true, onclick: () => edit("args", "") }, "Guess them again");
const [remarks, form, results] = ["remarks-list", "arguments", "results"].map((className) => make("div", { className }));
remarks.role = "status";

/** @param {number} place @param {Spec} spec */
function setArgument(place, spec) {
  const specs = latest?.specs ?? [];
  let given = specs.map(() => /** @type {Spec | null} */ (null));
  try {
    const parsed = JSON.parse(keys.get("args") ?? "");
    if (parsed.length === specs.length) given = parsed;
  } catch {
    // Nothing was given, or nothing that can be kept.
  }
  given[place] = spec;
  edit("args", JSON.stringify(given));
}

/** @param {Answer} answer */
function showForm(answer) {
  if (!answer.kernel || !answer.kernels) return;
  kernels.replaceChildren(...answer.kernels.map((name) => new Option(name, name, false, name === answer.kernel)));
  kernels.hidden = answer.kernels.length < 2;
  const before = signature;
  signature = answer.parameters?.map(({ declared }) => declared).join() ?? "";
  if (typing && before !== signature && keys.has("args")) edit("args", "");
  const focused = form.contains(document.activeElement) && document.activeElement?.ariaLabel;
  form.replaceChildren(...argumentForm(answer, setArgument));
  [...form.querySelectorAll("input"), ...form.querySelectorAll("select")].find((control) => control.ariaLabel === focused)?.focus();
}

function render() {
  const answer = keys.has("source") || keys.has("sourceZ") ? latest : undefined;
  if (!answer) return [remarks, form, results].forEach((part) => part.replaceChildren());
  if (answer.source && !keys.has("source")) editor.setSource(answer.source);
  /** @type {Remark[]} */
  const all = [
    ...answer.errors.map(({ line, message }) => /** @type {Remark} */ ({ severity: "error", line: line ?? 0, message })),
    ...(answer.findings ?? []).map(({ line, message }) => /** @type {Remark} */ ({ severity: "warning", line, message })),
    ...(answer.diagnostics ?? []).filter(({ severity }) => severity === "info"),
  ];
  editor.setRemarks(all);
  const verdict = { ran: "It ran on the simulator.", invalid: "OpenCL refuses this.", unsupported: "This may be valid OpenCL, but the page cannot run it." }[answer.status];
  remarks.replaceChildren(
    make("p", { className: "strong" }, verdict ?? ""),
    ...all.map(({ severity, line, message }) => make("p", { className: severity === "info" ? "faint" : "wrong" }, line ? `Line ${line}: ` : "", message)),
    ...(answer.wrapper ? [make("p", {}, "These lines are not a whole kernel, so they ran as:"), make("pre", {}, answer.wrapper)] : []),
  );
  showForm(answer);
  results.classList.toggle("stale-results", answer.status !== "ran");
  if (answer.status !== "ran") return;
  results.replaceChildren(
    make("p", { className: "faint" }, make("span", { className: "mark modelled" }, "modelled"), " Simulated, one group after another. Races are not looked for, and may give other results on a GPU."),
    ...(answer.buffers ?? []).map((buffer) => bufferView(buffer, answer.width)),
    ...(answer.printed ? [make("h3", {}, "Printed"), make("pre", { className: "printed", tabIndex: 0 }, answer.printed)] : []),
  );
}

/** @param {Element} host @param {(key: string, text: string) => void} onEdit */
export function mount(host, onEdit) {
  edit = onEdit;
  const source = make("div", {}, make("div", { className: "toolbar" }, gallery, kernels, options, progress, cancel), editor.element, remarks, form, make("p", {}, guess));
  host.replaceChildren(make("style", {}, styles), make("div", { className: "workbench" }, source, results));
}

/** @param {string} link */
export function show(link) {
  const first = keys.size === 0;
  keys = new URLSearchParams(link);
  if (keys.has("source") || !keys.has("sourceZ")) editor.setSource(keys.get("source") ?? "");
  options.value = keys.get("options") ?? "";
  guess.hidden = !keys.has("args");
  if (first || !(keys.has("source") || keys.has("sourceZ"))) render();
}

/** @param {string} link @param {Uint32Array} limits @param {(done: number) => void} onProgress @returns {Promise<Answer>} */
export async function simulate(link, limits, onProgress) {
  runs++;
  const noticeable = setTimeout(() => (cancel.hidden = false), 200);
  const answer = await run(link, limits, (done) => {
    progress.textContent = `${done.toLocaleString("en")} items done`;
    onProgress(done);
  });
  clearTimeout(noticeable);
  [cancel.hidden, progress.textContent] = [true, ""];
  if (answer.errors[0]?.code !== "REPLACED") {
    latest = answer;
    render();
    typing = false;
  }
  return answer;
}

/** Ends a run that an edit has made pointless, unless it is about to finish anyway. */
export function overtake() {
  const overtaken = runs;
  setTimeout(() => runs === overtaken && stop("stopped", "REPLACED", "An edit took this run's place."), 100);
}

/** Adds the last run to a script's result. Only some bugs are looked for, so finding none is not a clean bill. @param {object} result */
export function addResults(result) {
  const { buffers = [], printed = "", findings = [] } = latest ?? {};
  const arrays = {};
  for (const { parameter, after } of buffers) {
    /** @type {unknown[] | undefined} */
    let copy;
    Object.defineProperty(arrays, parameter.name, { enumerable: true, get: () => (copy ??= Array.from(after)) });
  }
  Object.assign(result, { buffers: arrays, printed, findings: findings.length ? findings : null });
}
