// The test images, sequences and textures, on a browser's GPU and on the simulator.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

export function casesOf(file) {
  const sections = readFileSync(new URL(`../../data/${file}`, import.meta.url), "utf8").split("\n## ");
  assert.ok(sections.length > 10, `${file} has too few cases`);
  return sections.slice(1).map((section) => {
    const [name, link, ...lines] = section.split("\n");
    return [name, { ...Object.fromEntries(new URLSearchParams(link)), source: lines.join("\n") }];
  });
}

// Run in the page. Gives a PNG of opaque pixels that differ sharply, and those pixels.
export async function makePicture([width, height]) {
  const canvas = new OffscreenCanvas(width, height);
  const pixel = (x, y) => [(x * 37 + y * 11) % 256, (x + y) % 2 ? 250 : 0, y * 5, 255];
  const pixels = Array.from({ length: width * height }, (_, at) => pixel(at % width, Math.floor(at / width))).flat();
  canvas.getContext("2d").putImageData(new ImageData(Uint8ClampedArray.from(pixels), width), 0, 0);
  return { pixels, png: Array.from(new Uint8Array(await (await canvas.convertToBlob()).arrayBuffer())) };
}

// Run in the page.
export async function decodePicture(png) {
  const picture = await createImageBitmap(new Blob([Uint8Array.from(png)]));
  const context = new OffscreenCanvas(picture.width, picture.height).getContext("2d");
  context.drawImage(picture, 0, 0);
  return {
    size: [picture.width, picture.height],
    pixels: Array.from(context.getImageData(0, 0, picture.width, picture.height).data),
  };
}
