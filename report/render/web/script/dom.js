// Builds elements. All text enters the page through here, and only ever as text.

import { number } from "./format.js";
import { recall, remember } from "./memory.js";

const SVG = "http://www.w3.org/2000/svg";
const MAX_PAGE = 2000;
const UNSEEN = /[\p{C}\p{Zl}\p{Zp}]/gu;

/**
 * Spells out control and invisible characters, which could hide or reverse the text around them.
 * @param {string} text
 */
function plain(text) {
  return text.replace(UNSEEN, (character) => {
    const code = character.codePointAt(0) ?? 0;
    const [letter, digits] = code < 0x80 ? ["x", 2] : code <= 0xffff ? ["u", 4] : ["U", 8];
    return `\\${letter}${code.toString(16).padStart(digits, "0")}`;
  });
}

/**
 * Replaces the children of an element.
 * @template {Element} E
 * @param {E} element
 * @param {...(Child | Child[])} children
 */
export function fill(element, ...children) {
  const content = document.createDocumentFragment();
  for (const child of children.flat()) {
    if (child) content.append(typeof child === "string" ? plain(child) : child);
  }
  element.replaceChildren(content);
  return element;
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 */
function withAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : plain(String(value)));
  }
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes | string} attributes or just the classes
 * @param {...(Child | Child[])} children
 */
export function el(tag, attributes = {}, ...children) {
  const all = typeof attributes === "string" ? { class: attributes || undefined } : attributes;
  return fill(withAttributes(document.createElement(tag), all), ...children);
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes} attributes
 * @param {...(Child | Child[])} children
 */
export function svg(tag, attributes, ...children) {
  return fill(withAttributes(document.createElementNS(SVG, tag), attributes), ...children);
}

/**
 * Sets styles through the object model, since the page's policy forbids style attributes.
 * @template {HTMLElement} E
 * @param {E} element
 * @param {Partial<CSSStyleDeclaration>} style
 */
export function styled(element, style) {
  Object.assign(element.style, style);
  return element;
}

/**
 * @param {string} text
 * @param {() => void} act
 */
export function button(text, act) {
  const element = el("button", { type: "button" }, text);
  element.addEventListener("click", act);
  return element;
}

/**
 * A card with a heading.
 * @param {string} title
 * @param {string} note
 * @param {...(Child | Child[])} children
 */
export function card(title, note, ...children) {
  return el("section", "card rows", el("h2", "", `${title} `, el("span", "muted", note)), ...children);
}

/**
 * Says why there is nothing to see.
 * @param {...Child} children
 */
export function empty(...children) {
  return el("p", "card empty", children);
}

/**
 * Adds items to a parent a page at a time, so that a list of any length costs the same to show.
 * @template Item
 * @param {Element} parent
 * @param {Item[]} items
 * @param {number} size of the first page; each later one doubles what is shown
 * @param {(item: Item) => Element | Element[]} make
 * @param {string} name by which to remember how many are shown
 * @param {number} [least] how many to show at once, if that is more than a page
 * @returns the button that shows more, to be placed after the parent
 */
export function paged(parent, items, size, make, name, least = 0) {
  let shown = 0;
  const more = button("", () => {
    const first = addPage(Math.max(size, Math.min(shown, MAX_PAGE)));
    remember(name, shown);
    if (more.hidden && first instanceof HTMLElement) {
      first.tabIndex = -1;
      first.focus({ preventScroll: true });
    }
  });
  more.className = "more";
  /** @param {number} length */
  const addPage = (length) => {
    const page = items.slice(shown, shown + length).map(make);
    parent.append(...page.flat());
    shown += page.length;
    more.hidden = shown === items.length;
    fill(more, `Show more (${number(items.length - shown)} left)`);
    return page.flat()[0];
  };
  addPage(Math.max(size, Math.min(least, MAX_PAGE), recall(name) ?? 0));
  return more;
}
