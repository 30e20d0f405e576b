// Where a person's marks are kept: by the server on their own machine, and by this browser if the server is shared.
// A mark is a {problem, time, verdict}, with its time in Unix seconds.
"use strict";

const Marks = {
  shared: true,
  key: "",
  skew: 0, // seconds; a mark must be on the judge's clock, and the server's is likelier to be right

  now: () => Math.floor(Date.now() / 1000 + Marks.skew),

  // What goes with each request about this person.
  brought() {
    if (!Marks.shared) return { marks: [] };
    const on = ([judge, handle]) => [judge, Memory.get(`marks:${judge}:${handle.toLowerCase()}`, [])];
    const elsewhere = Object.fromEntries(Address.query.getAll("also").map(accountIn).map(on));
    return { marks: Memory.get(Marks.key, []), elsewhere };
  },

  // Takes the server's status of this person.
  async open({ shared, names, now }) {
    if (Marks.key) return;
    const handles = [...names, DATA.handle];
    const keys = (kind) => [...new Set(handles.map((handle) => `${kind}:${DATA.source}:${handle.toLowerCase()}`))];
    const [key, ...formerKeys] = keys("marks");
    Object.assign(Marks, { shared, key, skew: now - Date.now() / 1000 });

    // Version 0.2 kept skips as bare ids. Those, and marks under another of the person's handles, are moved here.
    const skip = (problem) => ({ problem, time: Marks.now(), verdict: "skip" });
    const moves = [...keys("skipped").map((from) => [from, skip]), ...formerKeys.map((from) => [from, (mark) => mark])];
    for (const [from, asMark] of moves) {
      const add = Memory.get(from, []).map(asMark);
      if (add.length && (await Marks.change({ add })).lasting) Memory.forget(from);
    }
  },

  // Gives how many marks were new, and whether they will outlast the page.
  async change({ add = [], remove = [] }) {
    if (!Marks.shared) return { ...(await ask("marks", { user: DATA.handle }, { add, remove })), lasting: true };
    const entry = ({ problem, time, verdict }) => [`${time} ${verdict} ${problem}`, { problem, time, verdict }];
    const held = new Map(Memory.get(Marks.key, []).map(entry));
    for (const [name] of remove.map(entry)) held.delete(name);
    const before = held.size;
    for (const [name, mark] of add.map(entry)) held.set(name, mark);
    if (add.length && held.size > DATA.mostMarks) {
      throw new Error(t("A browser holds at most {most} marks for a person.", { most: count(DATA.mostMarks) }));
    }
    const lasting = Memory.set(Marks.key, [...held.values()]);
    byId("unkept").hidden = lasting;
    return { added: held.size - before, lasting };
  },

  async save() {
    const { text } = await ask("marks/saved", { user: DATA.handle }, Marks.brought());
    const href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
    element("a", { href, download: `ojskill-marks-${DATA.source}-${DATA.handle}.csv` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  },

  async load(file) {
    if (file.size > DATA.longestFile) throw new Error(t("That file is too large. Load it in parts."));
    const { marks } = await ask("marks/loaded", { user: DATA.handle }, { text: await file.text() });
    return Marks.change({ add: marks });
  },
};
