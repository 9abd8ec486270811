// A list that comes a page at a time, by the server's links.

import {request} from './api.js';
import {button, fill, h} from './dom.js';
import {latestInto} from './latest.js';
import {count} from './words.js';

const PAGE = 25;

/**
 * `state.trail` are the pages up to the present one, each as its query and the number of items before it.
 * `read` makes {size, content} of an answer.
 */
export function pager(path, state, read) {
  const results = h('div');
  const show = latestInto(results, {retries: true});
  const place = h('span', {class: 'muted', role: 'status'});
  const previous = button('Previous', () => turnTo(state.trail.slice(0, -1)), {disabled: true});
  const next = button('Next', () => turnTo([...state.trail, following]), {disabled: true});
  let following;

  function turnTo(trail) {
    const {query, before} = trail.at(-1);
    return show(async isLatest => {
      const answer = await request(`${path}?${query}`);
      const {size, content} = read(answer);
      if (!isLatest()) return null;
      if (size === 0 && trail.length > 1) return turnTo(trail.slice(0, -1));
      state.trail = trail;
      following = answer.nextQuery && {query: answer.nextQuery, before: before + size};
      enable(trail.length > 1, Boolean(following));
      fill(place, size > 0 && `${count(before + 1)} to ${count(before + size)}`);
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

  const start = parameters => turnTo([{query: `${new URLSearchParams([...parameters, ['$limit', PAGE]])}`, before: 0}]);
  const reload = () => state.trail ? turnTo(state.trail) : start([]);
  reload();
  return {results, reload, start, buttons: h('div', {class: 'actions pager'}, place, previous, next)};
}
