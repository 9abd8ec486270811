// Says what has come of an action, at the foot of the window: the row that was acted on may be far down a list.

import {button, h, notice} from './dom.js';
import {latestInto} from './latest.js';

const GOOD_NEWS_MILLIS = 15_000;

/**
 * Returns an `element` for a view to hold, and `announce`, which shows there what some work gives, or why it failed.
 * Good news leaves by itself. Anything else stays until it is closed or replaced.
 */
export function noticeBoard() {
  const said = h('div', {role: 'status'});
  const show = latestInto(said);
  const announce = work => show(async isLatest => {
    const content = await work();
    if (content?.matches('.good')) setTimeout(() => isLatest() && dismiss(), GOOD_NEWS_MILLIS);
    return content;
  });
  const dismiss = () => show(async () => null);
  return {
    announce,
    say: (words, tone = 'good') => announce(async () => notice(words, tone)),
    element: h('div', {class: 'board'}, said, button('✕', dismiss, {class: 'quiet', 'aria-label': 'Close the notice'})),
  };
}
