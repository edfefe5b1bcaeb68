// A chart of values over time. It stretches with the page, so its labels are not part of the SVG.

import { el, fill, styled, svg } from "./dom.js";
import { decimal, highest, number } from "./format.js";

const MAX_DOTS = 30;
const TIME_LABELS = 7;
const LABEL_SHARE = 0.13; // of the width

/**
 * @param {string} title for a screen reader
 * @param {Moment[]} moments a line of steps has one value fewer
 * @param {Line[]} lines the first is drawn over the others
 */
export function chart(title, moments, lines) {
  const drawn = lines.filter((line) => !line.offScale).reverse();
  const ticks = roundTicks(highest(drawn.map((line) => highest(line.values))));
  const top = ticks[ticks.length - 1];
  /** @param {number} value */
  const y = (value) => 100 - (100 * value) / top;
  /** @param {number} i */
  const x = (i) => 100 * moments[i].at;

  /** @param {Line} line */
  const known = ({ values }) => values.flatMap((value, i) => (value === undefined ? [] : [{ value, i }]));

  const picture = svg(
    "svg",
    { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": "true" },
    ticks.map((tick) => svg("path", { class: "grid", d: `M0 ${y(tick)}H100` })),
    drawn.map((line) => {
      const { tint, shape } = line;
      const d =
        shape === "steps"
          ? `M0 100${known(line)
              .map(({ value, i }) => `V${y(value)}H${x(i + 1)}`)
              .join("")}V100`
          : `M${known(line)
              .map(({ value, i }) => `${x(i)} ${y(value)}`)
              .join("L")}${shape === "limit" ? "H100" : ""}`;
      return svg("path", { class: `${shape ?? "line"} ${tint}`, d });
    }),
  );
  const dots = drawn
    .filter((line) => !line.shape && line.values.length <= MAX_DOTS)
    .flatMap((line) => known(line).map(({ value, i }) => styled(el("i", line.tint), { left: `${x(i)}%`, top: `${y(value)}%` })));
  const cursor = el("div", "cursor");
  const plot = el(
    "div",
    { class: "plot", tabindex: 0, role: "group", "aria-label": `${title}. Arrow keys move through time.` },
    picture,
    cursor,
    dots,
    ticks.map((tick) => styled(el("span", "y", number(tick)), { top: `${y(tick)}%` })),
    labelled(moments).map((moment) =>
      styled(el("span", "x", moment.label), {
        left: `${100 * moment.at}%`,
        translate: moment.at % 1 === 0 ? `${-100 * moment.at}%` : "-50%",
      }),
    ),
  );

  const legend = el("ul", { class: "legend", "aria-live": "polite" });
  const last = lines[0].values.length - 1;
  const stepped = lines[0].shape === "steps";
  /** @param {number} i */
  const middle = (i) => (stepped ? (x(i) + x(i + 1)) / 2 : x(i));
  let current = 0;
  /** @param {number} i */
  const point = (i) => {
    current = Math.min(Math.max(i, 0), last);
    cursor.style.left = `${middle(current)}%`;
    const entries = lines.map(({ tint, name, offScale, values: { [current]: value } }) =>
      el("li", offScale ? "muted" : `dot ${tint}`, el("b", "", value === undefined ? "unknown:" : decimal(value)), " ", name),
    );
    fill(legend, el("li", "muted", moments[current].label), entries);
  };
  plot.addEventListener("pointermove", ({ clientX }) => {
    const { left, width } = plot.getBoundingClientRect();
    const distances = lines[0].values.map((_, i) => Math.abs(middle(i) - (100 * (clientX - left)) / width));
    point(distances.indexOf(Math.min(...distances)));
  });
  plot.addEventListener("keydown", ({ key }) => {
    if (key === "ArrowLeft" || key === "ArrowRight") point(current + (key === "ArrowLeft" ? -1 : 1));
  });
  point(stepped ? lines[0].values.indexOf(highest(lines[0].values)) : last);
  return el("div", "chart", plot, legend);
}

/**
 * Returns whole, round values from zero to above the highest.
 * @param {number} most
 */
function roundTicks(most) {
  const power = 10 ** Math.max(Math.floor(Math.log10(most / 5)), 0);
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((size) => size * 5 >= most) ?? power;
  return Array.from({ length: Math.floor(most / step) + 2 }, (_, i) => i * step);
}

/**
 * Picks the moments whose labels have room, evenly if it can.
 * @param {Moment[]} moments
 */
function labelled(moments) {
  const every = Math.ceil((moments.length - 1) / (TIME_LABELS - 1));
  let previous = -1;
  return moments.filter(({ at }, i) => {
    if (i < moments.length - 1 && (i % every > 0 || at - previous < LABEL_SHARE || 1 - at < LABEL_SHARE)) return false;
    previous = at;
    return true;
  });
}
