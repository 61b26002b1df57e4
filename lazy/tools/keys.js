// The help sheet.
import { make } from "../dom.js";

const KEYS = {
  Presenting: [
    ["Page Down, →, Space", "Show the answer, then go to the next step"],
    ["Page Up, ←", "Go to the previous step"],
    ["B, .", "Blank the screen, and bring it back"],
    ["Esc", "Stop presenting"],
  ],
  "On the grid": [
    ["Arrows", "Select a neighbour"],
    ["Shift + arrows", "Pan"],
    ["+, −", "Zoom"],
    ["F, 0", "Fit the whole launch"],
    ["Page Up, Page Down", "Move by a group, or in 3D by a slice"],
    ["Home, End", "Select the first or the last item"],
  ],
  Elsewhere: [
    ["↑, ↓", "In a size, step the axis at the caret; with Shift, double or halve it"],
    ["Arrows", "In a buffer's picture, choose an element"],
    ["Tab", "Leave the editor"],
    ["?", "Show this sheet"],
  ],
};

export const keysSheet = () =>
  Object.entries(KEYS).flatMap(([title, rows]) => [
    make("h3", {}, title),
    make(
      "dl",
      {},
      ...rows.flatMap(([keys, effect]) => [make("dt", {}, make("kbd", {}, keys)), make("dd", {}, effect)]),
    ),
  ]);
