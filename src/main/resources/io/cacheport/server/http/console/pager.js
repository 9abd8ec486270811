// A list that comes a page at a time, by the server's links.

import {request} from './api.js';
import {button, fill, h, select} from './dom.js';
import {latestInto} from './latest.js';
import {afterPoll} from './live.js';
import {count} from './words.js';

const PAGE_SIZES = ['25', '50', '100', '500'];

/** A list that is followed rests so many times as long as it took, since a long one is costly to the server. */
const REST = 10;
const LONGEST_LOOK_MILLIS = 60_000;

/**
 * `state.trail` are the pages up to the present one, each as its query and the number of items before it.
 * `read` makes {size, total, content} of an answer; the total may be unknown.
 */
export function pager(path, state, read) {
  const results = h('div');
  const show = latestInto(results, {retries: true});
  const place = h('span', {class: 'muted', role: 'status'});
  const previous = button('Previous', () => turnTo(state.trail.slice(0, -1)), {disabled: true});
  const next = button('Next', () => turnTo([...state.trail, following]), {disabled: true});
  const pageSize = select(PAGE_SIZES, state.pageSize ??= PAGE_SIZES[0], {name: 'pageSize', onchange: () => {
    state.pageSize = pageSize.value;
    start(state.filter);
  }});
  let following;
  let shown;

  const ask = (trail, signal) => request(`${path}?${trail.at(-1).query}`, {signal});

  function turnTo(trail, known) {
    const {before} = trail.at(-1);
    return show(async (isLatest, signal) => {
      shown = undefined;
      const answer = known ?? await ask(trail, signal);
      const {size, total, content} = read(answer);
      if (!isLatest()) return null;
      if (size === 0 && trail.length > 1) return turnTo(trail.slice(0, -1));
      shown = answer;
      state.trail = trail;
      following = answer.nextQuery && {query: answer.nextQuery, before: before + size};
      enable(trail.length > 1, Boolean(following));
      fill(place, size > 0 && [`${count(before + 1)} to ${count(before + size)}`, total >= 0 && ` of ${count(total)}`]);
      return content;
    });
  }

  /** A button that is disabled loses the focus, so the other takes it. */
  function enable(back, on) {
    const focused = document.activeElement;
    previous.disabled = !back;
    next.disabled = !on;
    if (focused.disabled) (back ? previous : next).focus();
  }

  function start(filter = []) {
    state.filter = filter;
    return turnTo([{query: `${new URLSearchParams([...filter, ['$limit', state.pageSize]])}`, before: 0}]);
  }

  /** Keeps the page as the server has it, until the signal is aborted. It is drawn again only when it has changed. */
  function follow(signal) {
    let restsUntil = 0;
    afterPoll(async () => {
      const [before, began] = [shown, performance.now()];
      if (!before || began < restsUntil || document.querySelector('dialog[open]')) return;
      restsUntil = Infinity;
      const answer = await ask(state.trail, AbortSignal.timeout(LONGEST_LOOK_MILLIS)).catch(() => null);
      restsUntil = performance.now() + (answer ? REST * (performance.now() - began) : 0);
      if (answer && shown === before && answer.text !== before.text) turnTo(state.trail, answer);
    }, {signal});
  }

  const reload = () => state.trail ? turnTo(state.trail) : start(state.filter);
  reload();
  return {
    results, reload, start, follow,
    buttons: h('div', {class: 'actions pager'},
      h('label', {class: 'check muted'}, 'Per page', pageSize), h('div', {class: 'actions'}, place, previous, next)),
  };
}
