// The visitor's draft and their work on the exercises, kept in the browser. docs/links-and-scripts.md has the format.

const KEY = "ndrange-lab.work";

/** An exercise's work has the first three, and the draft a link. @typedef {{ source?: string, hints?: number, solved?: boolean, link?: string }} Work */

/** Stands in for storage that is blocked, full or unreadable, until the tab closes. @type {Map<string, Work>} */
const unsaved = new Map();

/** Undefined for what this release cannot read, and so must not overwrite. @returns {{ version: 1, work: Record<string, Work> } | undefined} */
function stored() {
  try {
    const found = JSON.parse(localStorage.getItem(KEY) ?? '{"version":1,"work":{}}');
    return found.version === 1 && found.work?.constructor === Object ? found : undefined;
  } catch {
    return undefined;
  }
}

/** @param {string} name of an exercise, or "draft" @returns {Required<Work>} */
export function workOn(name) {
  const { source, hints, solved, link } = { ...stored()?.work[name], ...unsaved.get(name) };
  const text = (/** @type {unknown} */ value) => (typeof value === "string" ? value : "");
  return { source: text(source), hints: Number(hints) || 0, solved: solved === true, link: text(link) };
}

export const isAllSaved = () => unsaved.size === 0;

/** @param {string} name @param {Work} changes */
export function save(name, changes) {
  unsaved.set(name, { ...unsaved.get(name), ...changes });
  const all = stored();
  if (!all) return;
  all.work[name] = { ...all.work[name], ...unsaved.get(name) };
  try {
    localStorage.setItem(KEY, JSON.stringify(all));
    unsaved.delete(name);
  } catch {
    // The exercise's card says that the work is not saved.
  }
}
