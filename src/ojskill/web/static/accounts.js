// One person's handles on several judges: the form for them, and the links between their pages.
// The browser remembers each person as a {judge: handle}. An address that has `also` outranks that.
"use strict";

const Accounts = {
  handles: {},

  // Someone with no account on a judge goes there by another, as JUDGE:HANDLE, since a like handle may be anyone's.
  address(judge, handles) {
    const also = Object.entries(handles).flatMap(([other, handle]) => (other === judge ? [] : `${other}:${handle}`));
    const query = new URLSearchParams(also.map((account) => ["also", account]));
    return personAddress(judge, handles[judge] ?? also[0]) + (also.length ? `?${query}` : "");
  },

  open() {
    const [first, ...rest] = [accountIn(DATA.handle), ...Address.query.getAll("also").map(accountIn)];
    const given = Object.fromEntries([first, ...rest]);
    const remembered = Memory.get("people", []).find((person) => Accounts.has(person, first));
    Accounts.handles = rest.length || !remembered ? given : { ...remembered, ...given };
    Address.query.delete("also");
    for (const [judge, handle] of Object.entries(Accounts.handles)) {
      if (judge !== DATA.source) Address.query.append("also", `${judge}:${handle}`);
    }
    Address.set({});
  },

  has: (person, [judge, handle]) => person[judge]?.toLowerCase() === handle.toLowerCase(),

  // Each handle is looked up first, so that a mistyped one is named beside its box and is never remembered.
  async save() {
    const boxes = [...byId("accounts").querySelectorAll("input")].filter((box) => box.value.trim());
    const handles = {};
    for (const { name, value } of boxes) {
      const pasted = await handlesIn(value, name);
      if (pasted.length !== 1) throw new Error(t("Give one handle for {site}.", { site: DATA.judges[name] }));
      const status = await settledStatus(name, pasted);
      if (status.unknown.length) throw new Error(noSuchUser(DATA.judges[name], status.unknown[0]));
      if (!status.ready) throw new Error(t("{site} is not answering.", { site: DATA.judges[name] }));
      [handles[name]] = status.known;
    }
    if (!boxes.length) throw new Error(t("Give at least one handle."));
    const mine = [Accounts.handles, handles].flatMap(Object.entries);
    const others = Memory.get("people", []).filter((person) => !mine.some((each) => Accounts.has(person, each)));
    Memory.set("people", [handles, ...others]);
    location.assign(Accounts.address(DATA.source, handles));
  },

  show() {
    const form = byId("accounts").querySelector("form");
    for (const box of form.querySelectorAll("input")) box.value = Accounts.handles[box.name] ?? "";
    for (const link of byId("judges").children) link.href = Accounts.address(link.dataset.judge, Accounts.handles);
    form.onsubmit = async (event) => {
      event.preventDefault();
      const told = form.querySelector("[role=status]");
      told.replaceChildren(element("progress"));
      await busy(form, () => Accounts.save().catch((error) => (told.textContent = error.message)));
    };
  },
};

if (DATA.isJudge) {
  Accounts.open();
  Accounts.show();
}
