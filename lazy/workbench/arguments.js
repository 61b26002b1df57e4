// The form for a kernel's arguments. An argument that has not been touched stays a guess, and follows the launch.
import { link, make, refill } from "../dom.js";
import { editor } from "./source.js";
import { page, state, watch } from "./state.js";

/** Words are kept as they are, for the worker to judge. @param {string} text @returns {(string | number)[]} */
const numbers = (text) =>
  text
    .split(/[\s,;[\]{}]+/)
    .filter(Boolean)
    .map((word) => (String(Number(word)) === word && isFinite(Number(word)) ? Number(word) : word));

/** @param {string} label @param {unknown} value @param {(text: string) => void} onChange */
function field(label, value, onChange) {
  const input = make("input", { type: "text", defaultValue: [value].flat().join(", "), ariaLabel: label });
  // Not the change event: the form may be rebuilt between the typing and the leaving.
  const report = () => {
    if (input.dataset.typing !== "true") return;
    delete input.dataset.typing;
    onChange(input.value);
  };
  input.oninput = () => (input.dataset.typing = "true");
  input.onblur = () => queueMicrotask(() => input.isConnected && report());
  input.onkeydown = ({ key }) => void (key === "Enter" && report());
  // A pasted column would lose its line breaks, and its numbers would run together.
  input.onpaste = (event) => {
    event.preventDefault();
    input.setRangeText(
      event.clipboardData?.getData("text").trim().replace(/\s+/g, " ") ?? "",
      input.selectionStart ?? 0,
      input.selectionEnd ?? 0,
      "end",
    );
    onChange(input.value);
  };
  return input;
}

/** @param {Parameter} parameter @param {Spec} spec @param {(spec: Spec) => void} set @returns {(Node | string)[]} */
function controls({ name, kind, isStruct }, spec, set) {
  if (kind === "local")
    return [field(`Bytes of ${name}`, spec.localBytes, (text) => set({ localBytes: Number(text) })), "bytes"];
  if (spec.bytes || (kind === "value" && isStruct)) {
    return [field(`Bytes of ${name}`, spec.bytes, (text) => set({ bytes: numbers(text).map(Number) })), "bytes"];
  }
  if (kind === "value")
    return [
      field(`Value of ${name}`, spec.value, (text) =>
        set({ value: numbers(text).length === 1 ? numbers(text)[0] : numbers(text) }),
      ),
    ];

  const mode = spec.data ? "data" : spec.fill === "index" || spec.fill === "random" ? spec.fill : "constant";
  const length = spec.data?.length ?? spec.length;
  const options = Object.entries({ constant: "Constant", index: "Index", random: "Random", data: "Typed data" });
  const select = make(
    "select",
    { ariaLabel: `Contents of ${name}` },
    ...options.map(([value, label]) => new Option(label, value, false, value === mode)),
  );
  select.onchange = () =>
    set(select.value === "data" ? { data: [0] } : { length, fill: select.value === "constant" ? 0 : select.value });
  if (mode === "data") return [select, field(`Data of ${name}`, spec.data, (text) => set({ data: numbers(text) }))];
  const constant =
    mode === "constant"
      ? [field(`Fill of ${name}`, spec.fill ?? 0, (text) => set({ length, fill: numbers(text)[0] }))]
      : [];
  return [
    select,
    ...constant,
    "length",
    field(`Length of ${name}`, length, (text) => set({ ...spec, length: Number(text.replaceAll(",", "")) })),
  ];
}

/** What was given for so many parameters, with null for a guess. @param {number} count @returns {(Spec | null)[]} */
function givenSpecs(count) {
  try {
    const parsed = JSON.parse(state.keys.get("args") ?? "");
    if (Array.isArray(parsed) && parsed.length === count) return parsed;
  } catch {
    // Nothing was given, or nothing that can be kept.
  }
  return Array(count).fill(null);
}

/** @param {number} place @param {Spec} spec */
function setArgument(place, spec) {
  const given = givenSpecs(known.length);
  given[place] = spec;
  page.change("args", JSON.stringify(given));
}

const fields = make("div", { className: "arguments" });
const guess = link("Guess them again", () => page.change("args", ""));
export const argumentForm = make(
  "details",
  { open: true, hidden: true },
  make("summary", {}, make("b", {}, "Arguments")),
  fields,
  make("p", {}, guess),
);

/** Those that the form was last made for. @type {Parameter[]} */
let known = [];
/** The source as it was last typed, so that a changed signature is known to be the visitor's own doing. */
let typed = "";
editor.element.addEventListener("edit", () => (typed = editor.source()));

watch(["keys"], () => (guess.hidden = !state.keys.has("args")));
watch(["answer"], () => {
  const { status, kernel, source, parameters = [], specs = [] } = state.answer ?? {};
  // Through a typing mistake the last form stays. A refused launch has no guesses, and a cancelled run no kernel.
  argumentForm.hidden = kernel ? specs.length < parameters.length : !status || status === "stopped";
  if (!kernel) return;
  const [before, types] = [known, (/** @type {Parameter[]} */ list) => String(list.map(({ declared }) => declared))];
  known = parameters;
  if (source === typed && types(before) !== types(parameters) && (state.keys.has("args") || state.keys.has("lesson"))) {
    const given = givenSpecs(before.length);
    const kept = parameters.map(
      ({ name, declared }) => given[before.findIndex((old) => old.name === name && old.declared === declared)] ?? null,
    );
    page.change("args", kept.some(Boolean) ? JSON.stringify(kept) : "");
  }
  refill(
    fields,
    parameters
      .slice(0, specs.length)
      .flatMap((parameter, place) => [
        make(
          "span",
          { className: "code" },
          make("span", { className: "faint" }, `${parameter.declared} `),
          make("b", {}, parameter.name),
        ),
        make("div", { className: "row" }, ...controls(parameter, specs[place], (spec) => setArgument(place, spec))),
      ]),
  );
});
