// What the lists of a table's entries and of documents have in common.

import {input} from './dom.js';
import {kept} from './kept.js';
import {afterPoll, historyOf} from './live.js';

/** A page's cursor and a filter are of no use once the sheet has other fields. */
export function stateOf(user, sheet) {
  const state = kept(user, sheet, 'entries', {});
  const fields = JSON.stringify(sheet.fields ?? []);
  return state.fields === fields ? state : Object.assign(state, {fields, typed: {}, trail: undefined, filter: undefined});
}

/** Reads a list again when all that it shows may have gone: after a restart, a clear or a load of the source. */
export function reloadWhenRenewed(list, sheet, signal) {
  const renewal = () => {
    const status = historyOf(sheet.name).at(-1);
    return `${status.sheet.inForceSince} ${status.lastCleared} ${status.source?.loadedAt}`;
  };
  let seen = renewal();
  afterPoll(() => {
    if (renewal() !== seen) list.reload();
    seen = renewal();
  }, {signal});
}

/** A box whose text is kept under its name. */
export const box = (state, name, attributes) => input({
  value: Object.hasOwn(state.typed, name) && state.typed[name],
  oninput: ({target}) => state.typed[name] = target.value,
  ...attributes,
});
