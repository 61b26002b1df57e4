// Large pictures, made in the page so that they need not travel to it.
import { editorOf, sees, visit } from "./page.js";
import { MAIN } from "./parts.js";

export const SAVING = ["note", "Saving"];
// It reads only the first pixel, so that a run is quick however large the picture is.
const kernelFor = (number) => `kernel void picture${number}(global const uchar4 *in, global int *out) {
    if (get_global_id(0) == 0) out[0] = in[0].x;
}
`;

// Run in the page. The picture's red is `number` throughout.
async function dropPicture([number, side]) {
  const canvas = new OffscreenCanvas(side, side);
  const context = canvas.getContext("2d");
  context.fillStyle = `rgb(${number} 0 0)`;
  context.fillRect(0, 0, side, side);
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([await canvas.convertToBlob()], "photo.png", { type: "image/png" }));
  document.querySelector("main").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}

// Opens a kernel, and drops a square picture on it.
export async function addKernelWithPicture(page, number, side) {
  const args = JSON.stringify([null, { length: 1 }]);
  await visit(page, `global=64&check=never&args=${args}&source=${encodeURIComponent(kernelFor(number))}`);
  await editorOf(page).waitFor();
  await page.evaluate(dropPicture, [number, side]);
  await sees(page, MAIN, "now holds photo.png");
}

export const firstRed = (page) => page.evaluate(async () => (await ndrangeLab.current()).buffers.out[0]);

export async function untilSaved(page) {
  await sees(page, SAVING, /^saved$/);
}
