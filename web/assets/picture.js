// An image as a picture.

import { h } from "./dom.js";
import { brief } from "./format.js";
import { raster } from "./raster.js";
import * as route from "./route.js";
import { answered, button, numberField, spacer, toggle, toolbar } from "./ui.js";

/** @import { Answer } from "./api.js" */
/** @import { Source } from "./contents.js" */
/** @import { Stats, Summary, Survey } from "./types.js" */

/** Values that take less than this share of their format's range are too close to tell apart. */
const faint = 1 / 16;

/**
 * @param {Source} source
 * @param {Answer<Summary> | undefined} summary
 */
export function picture(source, summary) {
  const [width, height, layers] = source.layout.Extent;
  const { Columns } = source.table;
  const layer = route.index("layer", layers);
  const { low, high, stretched, clipped } = range(Columns[0].Scalar, summary?.result?.Stats ?? []);
  const texels = { start: layer * width * height, count: width * height, width };
  /** @type {Survey | undefined} */
  const survey = Columns[0].Scalar.startsWith("float") ? source.ask("survey", texels, String(layer)).result : undefined;
  // Asked for only once the range is known, or it would first show in the wrong one.
  const rangeIsOpen = summary?.busy && !summary.result && !summary.error;
  const answer = rangeIsOpen ? summary : source.ask("picture", { layer, low, high, alpha: route.text("alpha") && 1 });
  const name = (/** @type {number} */ row) => `x ${row % width}, y ${Math.floor(row / width) % height}`;
  const probe = (/** @type {number} */ across, /** @type {number} */ down) => {
    const row = texels.start + Math.floor(down * height) * width + Math.floor(across * width);
    return { row, text: `${name(row)}\nClick for its value` };
  };
  const marks = survey && { grid: survey, spots: survey.Spots, cells: [width / survey.StepX, height / survey.StepY], name };
  const legend = `Black is ${brief(low, high - low)}, full is ${brief(high, high - low)}${clipped ? ", and some values lie beyond" : ""}. Row 0 is at the top.`;
  return [
    toolbar(
      layers > 1 && numberField("Layer", "layer", layer, { max: layers - 1 }),
      button("Stretch to range", () => route.amend({ stretch: stretched ? 0 : 1 }), { "aria-pressed": String(stretched), name: "stretch" }),
      Columns.length === 4 && toggle("Alpha", "alpha"),
      spacer(),
      source.age(answer),
    ),
    answered(answer, (bitmap) => raster(bitmap, { label: "The image", shape: width / height, marks }, probe)),
    h("div", { class: "legend dim" }, legend, survey && " Magenta is NaN or infinity."),
  ];
}

/**
 * The range of a format's channels. Floats and wide integers have none, so theirs is a convention.
 * @param {string} scalar
 */
function usualRange(scalar) {
  if (scalar.startsWith("uint")) return [0, scalar === "uint10" ? 1023 : 255];
  if (scalar.startsWith("int")) return [0, scalar === "int8" ? 127 : 255];
  return [scalar.startsWith("snorm") ? -1 : 0, 1];
}

/**
 * The values to show as black and as full brightness. Until the viewer chooses, they
 * are the format's, unless the picture would then be blank or lose whole numbers.
 * @param {string} scalar
 * @param {Stats[]} channels
 */
function range(scalar, channels) {
  const [low, high] = usualRange(scalar);
  const colours = channels.slice(0, 3).filter((stats) => stats.Min);
  if (colours.length === 0) return { low, high, stretched: false, clipped: false };
  const [least, most] = [Math.min(...colours.map((stats) => Number(stats.Min))), Math.max(...colours.map((stats) => Number(stats.Max)))];
  const clipped = least < low || most > high;
  const mostlyClipped = colours.some((stats) => Number(stats.Mean) < low || Number(stats.Mean) > high);
  const hidden = mostlyClipped || Math.min(most, high) - Math.max(least, low) < faint * (high - low) || (clipped && scalar.includes("int"));
  const stretched = route.text("stretch") ? route.number("stretch") !== 0 : hidden && least < most && !scalar.includes("norm");
  return stretched ? { low: least, high: most, stretched, clipped: false } : { low, high, stretched, clipped };
}
