// Cuts the two fonts down to what the page uses, which nearly halves them.
import { readFileSync, writeFileSync } from "node:fs";
import subsetFont from "subset-font";

// Each file is the Latin part of its family already, so all of its letters stay.
const LAST_CODE_POINT = 0x2fff;
const CHARACTERS = String.fromCodePoint(...Array(LAST_CODE_POINT + 1).keys());
const WEIGHTS = { min: 400, max: 700, default: 400 };

// The page shows no ligatures, and they are most of the font for code.
const FONTS = [
  { family: "inter", keepFeatures: ["ccmp", "kern", "locl", "mark", "tnum"] },
  { family: "jetbrains-mono", keepFeatures: ["ccmp", "mark"] },
];

/** @param {string} folder */
export async function writeFonts(folder) {
  for (const { family, keepFeatures } of FONTS) {
    const name = `${family}-latin-wght-normal.woff2`;
    const whole = readFileSync(`node_modules/@fontsource-variable/${family}/files/${name}`);
    const options = { targetFormat: "woff2", variationAxes: { wght: WEIGHTS }, keepFeatures };
    writeFileSync(`${folder}/${name}`, await subsetFont(whole, CHARACTERS, options));
  }
}
