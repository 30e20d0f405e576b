// What a page shows follows from its address, so that it can be shared, and survives Back and reload.

/** @typedef {Record<string, string | number | false | string[]>} Changes A list repeats its name. */
/** @typedef {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} Control */

// The address may lag behind this, since a browser can refuse to change it: in a preview, or when asked too often.
let query = new URLSearchParams(location.search);

/** What shows each part of the page anew. @type {Map<HTMLElement, () => void>} */
const followers = new Map();

addEventListener("popstate", (event) => {
  if (event.isTrusted) query = new URLSearchParams(location.search);
  for (const restore of followers.values()) restore();
});

/** @param {string} name */
export const get = (name) => query.get(name) ?? "";

/** @param {string} name */
export const getAll = (name) => query.getAll(name);

export const search = () => String(query);

/** An empty value drops its name. Back undoes a change that is a `step`. @param {Changes} changes */
export function set(changes, { step = false } = {}) {
  for (const [name, value] of Object.entries(changes)) {
    if (!value || Array.isArray(value)) query.delete(name);
    if (Array.isArray(value)) for (const each of value) query.append(name, each);
    else if (value) query.set(name, String(value));
  }
  try {
    history[step ? "pushState" : "replaceState"](null, "", Object.assign(new URL(location.href), { search: search() }));
  } catch (error) {
    if (!(error instanceof DOMException && error.name === "SecurityError")) throw error;
  }
}

/** Changes the address as a control would have, and has every part of the page follow. @param {Changes} changes */
export function go(changes, { step = false } = {}) {
  set(changes, { step });
  dispatchEvent(new Event("popstate"));
}

/** @param {ParentNode} parent @param {string} selector */
export const controlsIn = (parent, selector) => /** @type {Control[]} */ ([...parent.querySelectorAll(selector)]);

/** @param {Control} control @returns {control is HTMLInputElement & {type: "checkbox"}} */
export const isCheckbox = (control) => control.type === "checkbox";

/** What the address holds for a control. @param {Control} control */
export const valueIn = (control) => (isCheckbox(control) ? (control.checked ? "1" : "") : control.value);

/** Sets a control from the address, or else to its `usual` value. @param {Control} control */
export function fillIn(control, usual = "") {
  if (isCheckbox(control)) control.checked = Boolean(get(control.name));
  else control.value = get(control.name) || usual;
}

/**
 * Keeps each control's value under its name, and calls `show` now and after every change. Controls need
 * autocomplete="off", or the browser would put back old values of its own without telling the page.
 * @param {HTMLElement} part Of the page, which holds the controls.
 * @param {() => void} show
 * @param {Changes} forget What else each change does to the address.
 */
export function follow(part, show, forget = {}) {
  const controls = controlsIn(part, ".controls [name]");
  const restore = () => {
    for (const control of controls) {
      fillIn(control);
      if (control instanceof HTMLSelectElement && control.selectedIndex === -1) control.selectedIndex = 0;
    }
    show();
  };
  for (const control of controls) {
    control.oninput = () => {
      set({ ...forget, [control.name]: valueIn(control) });
      show();
    };
  }
  followers.set(part, restore);
  restore();
}
