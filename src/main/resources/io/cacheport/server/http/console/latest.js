// Shows the outcome of work that takes a while, such as a request.

import {Unavailable} from './api.js';
import {fill, notice} from './dom.js';
import {afterPoll} from './live.js';

/**
 * Returns a function that fills an element with what `work(isLatest)` gives, or with why it failed, unless later work has
 * begun by then. With `retries`, which is for work that changes nothing, it is done again when the server is back.
 */
export function latestInto(element, {retries = false} = {}) {
  let turns = 0;
  return async function show(work) {
    const turn = ++turns;
    const isLatest = () => turn === turns;
    element.setAttribute('aria-busy', true);
    const content = await work(isLatest).catch(error => {
      if (retries && error instanceof Unavailable) afterPoll(() => isLatest() && element.isConnected && show(work), {once: true});
      return notice(error.message, 'bad');
    });
    if (isLatest()) fill(element, content).removeAttribute('aria-busy');
  };
}
