// What a cache holds, a page at a time: a table's entries, or the keys of documents.

import {exactly, respond, url} from './api.js';
import {button, card, form, h, input, labelled, notice, select, table} from './dom.js';
import {download} from './files.js';
import {kept} from './kept.js';
import {latestInto} from './latest.js';
import {afterPoll, historyOf} from './live.js';
import {pager} from './pager.js';
import {documentText, entryTable, plainText, why} from './rows.js';
import {bytes} from './words.js';

export const entries = ({sheet, user, signal}) =>
  (sheet.kind === 'documents' ? documents : tableEntries)({sheet, user, signal}, stateOf(user, sheet));

/** A page's cursor and a filter are of no use once the sheet has other fields. */
function stateOf(user, sheet) {
  const state = kept(user, sheet, 'entries', {});
  const fields = JSON.stringify(sheet.fields ?? []);
  return state.fields === fields ? state : Object.assign(state, {fields, typed: {}, trail: undefined, filter: undefined});
}

/** Reads a list again when all that it shows may have gone: after a restart, a clear or a load of the source. */
function reloadWhenRenewed(list, sheet, signal) {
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
const box = (state, name, attributes) => input({
  value: Object.hasOwn(state.typed, name) && state.typed[name],
  oninput: ({target}) => state.typed[name] = target.value,
  ...attributes,
});

function tableEntries({sheet, signal}, state) {
  const names = sheet.fields.filter(field => field.key || field.index).map(field => field.name);
  const list = pager(`caches/${sheet.name}/entries`, state, ({ok, text}) => {
    if (!ok) return {size: 0, content: JSON.parse(text).map(fault => notice(fault.reason, 'bad'))};
    const rows = exactly(text).filter(row => row.action === 'found');
    return {size: rows.length, content: rows.length > 0 ? entryTable(sheet, rows) : h('p', {class: 'empty'}, 'No entries.')};
  });
  const find = () => list.start(Object.entries(state.typed).filter(([name, value]) => names.includes(name) && value !== ''));
  reloadWhenRenewed(list, sheet, signal);
  return card('Entries', h('a', {class: 'button', href: url(`caches/${sheet.name}/export`), download: true}, 'Export all'),
    h('div', {class: 'toolbar'},
      form({class: 'controls', role: 'search'}, find,
        names.map(name => labelled(name, box(state, name, {placeholder: 'any'}))), h('button', {class: 'solid'}, 'Find')),
      list.buttons),
    list.results);
}

function documents({sheet, signal}, state) {
  const key = box(state, 'key', {required: true});
  const lookupType = select(['equals', 'like'], state.lookupType, {onchange: () => state.lookupType = lookupType.value});
  const found = h('div', {role: 'status'});
  const show = latestInto(found);
  const read = (query, use) => show(async () => {
    // Not by its path, from which a browser would drop a key's dots.
    const {ok, body} = await respond(`caches/${sheet.name}/read?${new URLSearchParams(query)}`, {method: 'POST'});
    return ok ? use(body) : JSON.parse(await body.text()).map(why);
  });
  const find = () => read({key: key.value, lookupType: lookupType.value}, async body => plainText(await documentText(body)));
  const view = doc => {
    key.value = state.typed.key = doc.key;
    lookupType.value = state.lookupType = 'equals';
    find();
  };
  const save = doc => read({key: doc.key}, body => download(doc.key.split('/').at(-1) || 'document', body));

  const list = pager(`caches/${sheet.name}/documents`, state, ({text}) => {
    const listed = JSON.parse(text);
    const row = doc => h('tr', {},
      h('td', {class: 'value long'}, doc.key), h('td', {}, doc.contentType), h('td', {class: 'number'}, bytes(doc.bytes)),
      h('td', {class: 'number'},
        button('Show', () => view(doc), {class: 'quiet'}), button('Download', () => save(doc), {class: 'quiet'})));
    return {size: listed.length, content: listed.length > 0
      ? table('Documents', ['Key', 'Type', h('th', {class: 'number'}, 'Size'), h('td')], listed.map(row))
      : h('p', {class: 'empty'}, 'No documents. Only those that were saved with readFromApi are shown here.')};
  });
  reloadWhenRenewed(list, sheet, signal);
  return card('Documents', null,
    h('div', {class: 'toolbar'},
      form({class: 'controls', role: 'search'}, find, labelled('Key', key), labelled('Match', lookupType), h('button', {class: 'solid'}, 'Find')),
      list.buttons),
    found, list.results);
}
