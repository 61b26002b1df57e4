// Who touched what, in words: the selected item's elements, and the selected element's items.
import { link, make, mark, refill } from "../dom.js";
import { idText, selectItem, state, update, verbText, visitors, watch } from "./state.js";

const MOST_NAMED = 6;
const GLYPHS = { reads: "▪", writes: "□" };

/** Visits of one kind, each named once. @param {Visit[]} visits @param {(visit: Visit) => string} kindOf @param {(visit: Visit) => string} nameOf */
function sorted(visits, kindOf, nameOf) {
  /** @type {Map<string, Map<string, Visit>>} */
  const kinds = new Map();
  for (const visit of visits)
    kinds.set(kindOf(visit), (kinds.get(kindOf(visit)) ?? new Map()).set(nameOf(visit), visit));
  return [...kinds.values()].map((named) => [...named]);
}

/** @param {[string, Visit][]} named @param {(visit: Visit) => void} choose */
function listed(named, choose) {
  const links = named
    .slice(0, MOST_NAMED)
    .flatMap(([name, visit], place) => [place ? ", " : "", link(name, () => choose(visit))]);
  return [...links, named.length > MOST_NAMED ? ` and ${(named.length - MOST_NAMED).toLocaleString("en")} more` : ""];
}

/** @param {Inspection} inspection */
function ofItem({ byItem, regions, cut }) {
  const kinds = sorted(
    byItem,
    ({ verb }) => verb,
    ({ region, index }) => `${regions[region].name}[${index}]`,
  );
  const clauses = kinds.flatMap((named, place) => {
    const { verb } = named[0][1];
    const glyph = make(
      "span",
      { className: "global", ariaHidden: "true" },
      ` ${verb === "reads" ? GLYPHS.reads : GLYPHS.writes} `,
    );
    return [
      place ? "; " : " ",
      verbText(verb),
      glyph,
      ...listed(named, ({ region, index, line }) => update({ element: [regions[region].name, index], line })),
    ];
  });
  const end = !kinds.length
    ? " makes no access that lands inside a buffer or local memory. "
    : cut.includes("byItem")
      ? ", and goes on. "
      : ". ";
  return make(
    "p",
    { className: "by-item" },
    make("b", { className: "global" }, `Item ${idText(state.item)}`),
    ...clauses,
    end,
    mark("modelled"),
  );
}

/** @param {Inspection} inspection @param {Spot} element */
function ofElement({ ofElement: visits, cut }, [name, index]) {
  const kinds = sorted(
    visits,
    ({ verb, line }) => `${verb} ${line}`,
    ({ item }) => idText(item),
  ).slice(0, MOST_NAMED);
  const clauses = kinds.flatMap((named, place) => {
    const { verb, line } = named[0][1];
    const done = { reads: "read", writes: "written" }[verb] ?? "updated atomically";
    return [
      place ? "; " : " is ",
      `${done} on line ${line} by ${named.length > 1 ? "items" : "item"} `,
      ...listed(named, ({ item }) => selectItem(item)),
    ];
  });
  const end = !kinds.length ? " is touched by no item. " : cut.includes("ofElement") ? ", and more after that. " : ". ";
  return make(
    "p",
    { className: "of-element" },
    make("b", { className: "wrong code" }, `${name}[${index}]`),
    ...clauses,
    end,
    mark("modelled"),
    " ",
    link("Clear", () => update({ element: undefined })),
  );
}

export const touchesView = make("div", { className: "touches", role: "status" });

watch(["inspection", "element"], () => {
  const { inspection, element } = state;
  const invitation = make("p", { className: "faint" }, "Choose an element in a picture to see who touched it.");
  refill(
    touchesView,
    inspection ? [ofItem(inspection), element ? visitors() && ofElement(inspection, element) : invitation] : [],
  );
});
