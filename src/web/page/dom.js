// Building elements. Strings only ever become text nodes or attribute values, never markup.

/** @typedef {Node | string | number | false | null | undefined} Child */
/** @typedef {string | number | boolean | null | undefined} Value */
/** @typedef {Record<string, Value | ((event: never) => unknown) | Record<string, Value>>} Attributes */

/**
 * @template {HTMLElement | SVGElement} E
 * @param {E} element
 * @param {Attributes} attributes A function is a listener, and an object is the style.
 * @param {(Child | Child[])[]} children
 */
function initElement(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value === null || value === undefined) continue;
    if (typeof value === "function") element.addEventListener(name.slice(2), /** @type {EventListener} */ (value));
    else if (typeof value === "object")
      Object.entries(value).forEach(([key, cssValue]) => element.style.setProperty(key, `${cssValue}`));
    else element.setAttribute(name, value === true ? "" : `${value}`);
  }
  setChildren(element, ...children);
  return element;
}

/**
 * Replaces an element's children.
 * @param {Element} element
 * @param {...(Child | Child[])} children
 */
export function setChildren(element, ...children) {
  const present = children.flat().filter((child) => child !== false && child !== null && child !== undefined);
  element.replaceChildren(...present.map((child) => (child instanceof Node ? child : `${child}`)));
}

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {Attributes} [attributes]
 * @param {...(Child | Child[])} children
 */
export const html = (tag, attributes = {}, ...children) =>
  initElement(document.createElement(tag), attributes, children);

/**
 * @template {keyof SVGElementTagNameMap} T
 * @param {T} tag
 * @param {Attributes} [attributes]
 * @param {...(Child | Child[])} children
 */
export const svg = (tag, attributes = {}, ...children) =>
  initElement(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/**
 * @param {string} label
 * @param {[value: string, text: string][]} options
 * @param {string} selected
 * @param {(value: string) => void} onChange
 */
export function select(label, options, selected, onChange) {
  const optionElements = options.map(([value, text]) => html("option", { value, selected: value === selected }, text));
  const element = html("select", { "aria-label": label }, optionElements);
  element.addEventListener("change", () => onChange(element.value));
  return element;
}

/**
 * Replaces an element's children. If one had the focus, it goes to the control at the same index.
 * @param {HTMLElement} element
 * @param {...(Child | Child[])} children
 */
export function setChildrenKeepingFocus(element, ...children) {
  const controls = () =>
    /** @type {HTMLElement[]} */ ([...element.querySelectorAll("a, button, input, select, summary")]);
  const focusedIndex = controls().findIndex((control) => control === document.activeElement);
  setChildren(element, ...children);
  if (focusedIndex >= 0) controls()[focusedIndex]?.focus({ preventScroll: true });
}
