// What a page shows follows from its address, so that it can be shared, and survives Back and reload.
"use strict";

const Address = {
  // The address may lag behind this, since a browser can refuse to change it: in a preview, or when asked too often.
  query: new URLSearchParams(location.search),

  get: (name) => Address.query.get(name) ?? "",

  // A list repeats its name. Back undoes a change that is a `step`.
  set(changes, { step = false } = {}) {
    for (const [name, value] of Object.entries(changes)) {
      if (!value || Array.isArray(value)) Address.query.delete(name);
      if (Array.isArray(value)) for (const each of value) Address.query.append(name, each);
      else if (value) Address.query.set(name, value);
    }
    try {
      history[step ? "pushState" : "replaceState"](
        null,
        "",
        Object.assign(new URL(location), { search: Address.query }),
      );
    } catch (error) {
      if (error.name !== "SecurityError") throw error;
    }
  },

  // Keeps each control's value under its name, and calls `show` now and after every change. Controls need
  // autocomplete="off", or the browser would put back old values of its own without telling the page.
  follow(controls, show, { forget = {} } = {}) {
    const restore = () => {
      for (const control of controls) {
        const value = Address.get(control.name);
        if (control.type === "checkbox") control.checked = Boolean(value);
        else control.value = value;
        if (control.selectedIndex === -1) control.selectedIndex = 0;
      }
      show();
    };
    for (const control of controls) {
      control.oninput = () => {
        Address.set({
          ...forget,
          [control.name]: control.type === "checkbox" ? control.checked && "1" : control.value,
        });
        show();
      };
    }
    addEventListener("popstate", restore);
    restore();
  },

  // Changes the address as a control would have, and has every part of the page follow.
  go(changes, how) {
    Address.set(changes, how);
    dispatchEvent(new Event("popstate"));
  },
};

addEventListener("popstate", (event) => {
  if (event.isTrusted) Address.query = new URLSearchParams(location.search);
});
