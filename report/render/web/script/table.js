// A table that sorts, pages and opens its rows. The address holds its order and which rows are open.

import { el, paged } from "./dom.js";
import { choose, chosen } from "./route.js";

const TABLE_PAGE = 60;

/**
 * @template Row
 * @typedef {{key: (row: Row) => string, content: (row: Row) => Child[]}} Opening what lies below a row, and its name in an address
 */

/**
 * @template Row
 * @param {Row[]} rows in their default order
 * @param {(Column<Row> | false)[]} wanted
 * @param {{opening?: Opening<Row>, style?: (row: Row) => string}} [options]
 */
export function table(rows, wanted, { opening, style } = {}) {
  const columns = wanted.filter((column) => column !== false);
  const [body, foot] = [el("tbody"), el("div")];

  /** @param {Row} row */
  const makeRow = (row) => {
    const cells = columns.map(({ title, style, cell }) => el("td", { class: style, "data-title": title }, cell(row)));
    const line = el("tr", style?.(row), cells);
    return opening ? makeOpenable(line, opening.key(row), () => opening.content(row), rows.length === 1) : line;
  };
  const draw = () => {
    const by = columns.find((column) => column.title === chosen("sort"));
    const direction =
      by?.order && (directions(rows, by.order).find((each) => each === chosen("order")) ?? directions(rows, by.order)[0]);
    for (const [i, column] of columns.entries()) heads[i].ariaSort = (column === by && direction) || null;
    const ordered = by?.order ? sorted(rows, by.order, direction === "ascending") : rows;
    const open = new Set(openRows());
    const lastOpen = opening && open.size > 0 ? ordered.findLastIndex((row) => open.has(opening.key(row))) : -1;
    body.replaceChildren();
    foot.replaceChildren(paged(body, ordered, TABLE_PAGE, makeRow, "rows", lastOpen + 1));
  };

  const heads = columns.map(({ title, style, order }) => {
    if (!order) return el("th", style, title);
    const sorter = el("button", { type: "button", title: "Sort by this column" }, title);
    const head = el("th", `${style ?? ""} sortable`, sorter);
    // One way, the other way, and back to the default order.
    sorter.addEventListener("click", () => {
      const ways = directions(rows, order);
      const next = ways[ways.indexOf(head.ariaSort ?? "") + 1];
      choose({ sort: next && title, order: next });
      draw();
    });
    return head;
  });
  draw();
  return el("div", "card table", el("table", "", el("thead", "", el("tr", "", opening && el("td", "tight"), heads)), body), foot);
}

/**
 * Returns the way in which a column is sorted first, and the other.
 * @template Row
 * @param {Row[]} rows
 * @param {(row: Row) => number | string | undefined} order
 */
function directions(rows, order) {
  return typeof order(rows[0]) === "string" ? ["ascending", "descending"] : ["descending", "ascending"];
}

/**
 * @template Row
 * @param {Row[]} rows
 * @param {(row: Row) => number | string | undefined} order
 * @param {boolean} ascending
 */
function sorted(rows, order, ascending) {
  const { compare } = new Intl.Collator("en", { numeric: true });
  return rows
    .map((row) => ({ row, key: order(row) }))
    .sort(({ key: a }, { key: b }) => {
      if (a === undefined || b === undefined) return Number(a === undefined) - Number(b === undefined);
      return (ascending ? 1 : -1) * (typeof a === "number" ? a - Number(b) : compare(a, String(b)));
    })
    .map(({ row }) => row);
}

function openRows() {
  return chosen("open").split(".").filter(Boolean);
}

/**
 * @param {HTMLTableRowElement} line
 * @param {string} key
 * @param {() => Child[]} content
 * @param {boolean} alone the only row of a table is open unless it was closed
 * @returns the line, and what lies below it if it is open
 */
function makeOpenable(line, key, content, alone) {
  const open = openRows().includes(key) || (alone && chosen("closed") !== key);
  const toggle = el("button", { type: "button", class: "toggle", "aria-expanded": String(open), "aria-label": "Stacks" });
  const below = () => el("tr", "opened", el("td", { colspan: line.cells.length }, el("div", "rows", content())));
  line.prepend(el("td", "tight", toggle));
  line.classList.add("openable");
  line.addEventListener("click", ({ target }) => {
    const selects = getSelection()?.type === "Range" && line.contains(getSelection()?.anchorNode ?? null);
    if (target !== toggle && (selects || (target instanceof Element && target.closest("a")))) return;
    const opens = toggle.ariaExpanded === "false";
    toggle.ariaExpanded = String(opens);
    const others = openRows().filter((other) => other !== key);
    choose({ open: (opens ? [...others, key] : others).join("."), closed: alone && !opens ? key : "" });
    if (opens) line.after(below());
    else line.nextElementSibling?.remove();
  });
  return open ? [line, below()] : [line];
}
