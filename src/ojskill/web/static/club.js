// A club's page. The address holds the handles and the seed, so that a shared link gives everyone the same set.
"use strict";

// Also after Back, which may bring the page out of a cache with the next club already typed in.
addEventListener("pageshow", () => {
  byId("roster").reset();
  for (const control of document.querySelectorAll("#roster [name]")) {
    control.value = Address.get(control.name) || control.value;
  }
});

async function showClub(known) {
  const seed = Number(Address.get("seed"));
  const query = { user: known, n: Address.get("n") || 6, level: Address.get("level") || "moderate", seed };
  const club = await ask("club", query);
  byId("content").hidden = false;
  showGroup(club, (user) => element("a", { href: personAddress(DATA.source, user.name) }, user.name));
  showPickList(byId("set"), club.set, (pick) => pickItem(pick));
  showNotes(byId("caveats"), club.caveats);
  byId("set-csv").href = routeTo("api", "picks", { ...query, ladder: true, untouched: true, format: "csv", shown: true });
  byId("members-csv").href = routeTo("api", "users", { user: known, format: "csv", shown: true });
  byId("another").href = `?${new URLSearchParams({ ...Object.fromEntries(Address.query), seed: seed + 1 })}`;
}

async function openClub() {
  const handles = Address.get("users") ? await handlesIn(Address.get("users")) : [];
  if (handles.length > DATA.mostMembers) {
    say(t("That is {count} handles. A club has at most {most}.", { count: handles.length, most: DATA.mostMembers }));
  } else if (handles.length) {
    if (!Address.get("seed")) Address.set({ seed: todaysSeed() });
    await load(handles, showClub);
  }
}

busy(byId("roster"), openClub);
