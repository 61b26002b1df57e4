// What the workbench's views share. The page owns the experiment: the views show it, and ask for changes to it.

export const state = {
  /** The experiment's link. */
  keys: new URLSearchParams(),
  /** @type {Answer | undefined} */
  answer: undefined,
  /** Of `answer`'s run. @type {Inspection | undefined} */
  inspection: undefined,
  /** The selected work-item's global ID. @type {Id} */
  item: [],
  /** @type {Spot | undefined} */
  element: undefined,
  /** The finding whose items are marked, unless an element's are. */
  finding: 0,
  /** The source line in focus, or 0. */
  line: 0,
};

/** Set when the page mounts the workbench. @type {Bridge} */
export let page;

/** @param {Bridge} bridge */
export const connect = (bridge) => void (page = bridge);

/** @typedef {keyof typeof state} Part */
/** @type {[Part[], () => void][]} */
const watchers = [];

/** @param {Part[]} parts @param {() => void} render */
export function watch(parts, render) {
  watchers.push([parts, render]);
}

/** @param {Partial<typeof state>} changes */
export function update(changes) {
  Object.assign(state, changes);
  for (const [parts, render] of watchers) if (parts.some((part) => part in changes)) render();
}

/** @param {string} verb as an inspection gives it */
export const verbText = (verb) => (verb === "updates" ? "atomically updates" : verb);

/** @param {Id} id */
export function idText(id) {
  const dim = state.answer?.dim ?? 1;
  return dim > 1 ? `(${id.slice(0, dim).join(", ")})` : String(id[0]);
}

/** @param {Id} id */
export const selectItem = (id) => page.change("item", idText(id));

/** Who touched the chosen element, once the simulation has said. */
export const visitors = () =>
  String(state.inspection?.element) === String(state.element) ? state.inspection?.ofElement : undefined;
