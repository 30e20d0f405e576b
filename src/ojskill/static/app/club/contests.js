// The past contests that no member has touched, any of which can become the club's set.

import { rowsOf } from "../../shared/data.js";
import { button, byId, element, find, showNotes } from "../../shared/dom.js";
import { t } from "../../shared/words.js";

/** @import { Offers } from "./types.js" */

/** @param {Offers | null} offers @param {(contest: string) => void} choose */
export function showOffers(offers, choose) {
  const items = (offers ? rowsOf(offers.contests) : []).map((contest) => {
    const facts = [
      t("about {expected} of {problems} solved", contest),
      t("{minutes} min", contest),
      contest.date ?? "",
    ];
    const title = element("span", { className: "title" }, contest.title);
    const label = t("Make {title} the set", contest);
    return element(
      "li",
      { className: "pick" },
      title,
      button(t("Make it the set"), () => choose(contest.id), { className: "small", ariaLabel: label }),
      element("span", { className: "note" }, facts.filter(Boolean).join(" · ")),
    );
  });
  byId("offers").hidden = !items.length;
  find(byId("offers"), "ol").replaceChildren(...items);
  showNotes(find(byId("offers"), ".notes"), offers?.notes ?? []);
}
