// One person's page.

import { byId } from "../shared/dom.js";
import { rememberVisit, startNavigation } from "./navigation.js";
import { LACKS_ACCOUNT, NAMES, settleAddress, startAccounts } from "./person/accounts.js";
import { drawWith, refresh } from "./person/answer.js";
import { showClocks, startClocks } from "./person/clocks.js";
import { showContests } from "./person/contests.js";
import { showActivity } from "./person/day.js";
import { openMarks } from "./person/marks.js";
import { showPicks, showRunningPicks, startPicks } from "./person/picks.js";
import { showRecord, startRecord } from "./person/record.js";
import { showSkill, showTopics } from "./person/skill.js";
import { startWatching } from "./person/watch.js";
import { APP } from "./server.js";
import { load } from "./status.js";

drawWith({
  person(person, isFirst) {
    byId("content").hidden = false;
    showActivity(person);
    showSkill(person, isFirst);
    showTopics(person);
    showContests();
    rememberVisit(LACKS_ACCOUNT ? APP.handle : person.members.name[0], NAMES.slice(1));
  },
  attempts(person) {
    showClocks();
    showRunningPicks();
    showRecord(person);
  },
  picks: showPicks,
});

if (settleAddress()) {
  startNavigation();
  if (APP.isJudge) startAccounts();
  startPicks();
  startRecord();
  startClocks();
  startWatching();
  load([APP.handle], async (status) => {
    await openMarks(status);
    await refresh();
  });
}
