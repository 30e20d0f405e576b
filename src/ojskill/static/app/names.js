// How the pages speak of a handle.

import { t } from "../shared/words.js";
import { APP } from "./server.js";

/** @import { Visit } from "./types.js" */

/** Someone with no account on a judge has their page there under JUDGE:HANDLE, and is shown by the handle alone. */
const JUDGE_IN_FRONT = new RegExp(`^(${Object.keys(APP.judges).join("|")}):`);

/** @param {Visit} visit */
export const shownName = ({ source, name }) => (source in APP.judges ? name.replace(JUDGE_IN_FRONT, "") : name);

/** @param {string} site @param {string} name */
export const notConfirmed = (site, name) =>
  t("{site} shows no submission by “{name}”, and did not confirm the handle. Check the spelling.", { site, name });
