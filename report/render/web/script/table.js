// A table that sorts, pages and opens its rows.

import { el, paged } from "./dom.js";
import { choose, chosen } from "./route.js";

const TABLE_PAGE = 60;

/**
 * @template Row
 * @param {Row[]} rows in their default order
 * @param {(Column<Row> | false)[]} wanted
 * @param {{open?: (row: Row) => Child[], style?: (row: Row) => string}} [options] open gives what lies below a row
 */
export function table(rows, wanted, { open, style } = {}) {
  const columns = wanted.filter((column) => column !== false);
  const [head, body, foot] = [el("tr"), el("tbody"), el("div")];

  /** @param {Row} row */
  const makeRow = (row) => {
    const cells = columns.map((column) => el("td", column.style, column.cell(row)));
    const line = el("tr", style?.(row), cells);
    if (open) makeOpenable(line, () => open(row));
    return line;
  };
  const draw = () => {
    const by = columns.find((column) => column.title === chosen("sort"));
    for (const [i, column] of columns.entries()) {
      head.cells[i + (open ? 1 : 0)].ariaSort = column === by ? "other" : null;
    }
    body.replaceChildren();
    foot.replaceChildren(paged(body, by?.order ? sorted(rows, by.order) : rows, TABLE_PAGE, makeRow));
    if (rows.length === 1 && open) body.rows[0].click();
  };

  if (open) head.append(el("td", "tight"));
  for (const { title, style, order } of columns) {
    const sorter = order && el("button", { type: "button", title: "Sort by this column" }, title);
    sorter?.addEventListener("click", () => {
      choose({ sort: chosen("sort") === title ? "" : title });
      draw();
    });
    head.append(el("th", style, sorter ?? title));
  }
  draw();
  return el("div", "card table", el("table", "", el("thead", "", head), body), foot);
}

/**
 * @template Row
 * @param {Row[]} rows
 * @param {(row: Row) => number | string} order
 */
function sorted(rows, order) {
  const { compare } = new Intl.Collator("en", { numeric: true });
  return rows
    .map((row) => ({ row, key: order(row) }))
    .sort((a, b) => (typeof a.key === "number" ? Number(b.key) - a.key : compare(a.key, String(b.key))))
    .map(({ row }) => row);
}

/**
 * @param {HTMLTableRowElement} line
 * @param {() => Child[]} content
 */
function makeOpenable(line, content) {
  const toggle = el("button", { type: "button", class: "toggle", "aria-expanded": "false", "aria-label": "Stacks" });
  line.prepend(el("td", "tight", toggle));
  line.classList.add("openable");
  line.addEventListener("click", ({ target }) => {
    const selects = getSelection()?.type === "Range" && line.contains(getSelection()?.anchorNode ?? null);
    if (target !== toggle && (selects || (target instanceof Element && target.closest("a")))) return;
    const opening = toggle.ariaExpanded === "false";
    toggle.ariaExpanded = String(opening);
    if (opening) line.after(el("tr", "opened", el("td", { colspan: line.cells.length }, el("div", "rows", content()))));
    else line.nextElementSibling?.remove();
  });
}
