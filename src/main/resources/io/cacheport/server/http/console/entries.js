// What a cache holds, a page at a time: a table's entries, or the keys of documents.

import {exactly, request, respond, url} from './api.js';
import {button, bytes, card, download, form, h, input, labelled, latestInto, notice, select, table} from './dom.js';
import {kept} from './kept.js';
import {pager} from './pager.js';
import {entryTable, faultTable, plainText} from './rows.js';

export const entries = ({sheet, user}) =>
  (sheet.kind === 'documents' ? documents : pages)(sheet, kept(user, sheet, 'entries', {typed: {}}));

const box = (state, name, attributes) =>
  input({value: Object.hasOwn(state.typed, name) && state.typed[name], oninput: ({target}) => state.typed[name] = target.value, ...attributes});

function pages(sheet, state) {
  const names = sheet.fields.filter(field => field.key || field.index).map(field => field.name);
  const list = pager(`caches/${sheet.name}/entries`, state, ({ok, text}) => {
    if (!ok) return {size: 0, content: JSON.parse(text).map(fault => notice(fault.reason, 'bad'))};
    const rows = exactly(text).filter(row => row.action === 'found');
    return {size: rows.length, content: rows.length > 0 ? entryTable(sheet, rows) : h('p', {class: 'empty'}, 'No entries.')};
  });
  const find = () => list.start(Object.entries(state.typed).filter(([name, value]) => names.includes(name) && value !== ''));
  return card('Entries', h('a', {class: 'button', href: url(`caches/${sheet.name}/export`), download: true}, 'Export all'),
    h('div', {class: 'toolbar'},
      form({class: 'controls', role: 'search'}, find,
        names.map(name => labelled(name, box(state, name, {placeholder: 'any'}))), h('button', {class: 'solid'}, 'Find')),
      list.buttons),
    list.results);
}

function documents(sheet, state) {
  const key = box(state, 'key', {required: true});
  const lookupType = select(['equals', 'like'], state.lookupType, {onchange: () => state.lookupType = lookupType.value});
  const found = h('div', {role: 'status'});
  const show = latestInto(found);
  // Not by its path, from which a browser would drop a key's dots.
  const read = query => [`caches/${sheet.name}/read?${new URLSearchParams(query)}`, {method: 'POST'}];
  const find = () => show(async () => {
    const {ok, text} = await request(...read({key: key.value, lookupType: lookupType.value}));
    return ok ? plainText(text) : faultTable(sheet, JSON.parse(text));
  });
  const view = doc => {
    key.value = state.typed.key = doc.key;
    lookupType.value = state.lookupType = 'equals';
    find();
  };
  const save = doc => show(async () => {
    const {ok, body} = await respond(...read({key: doc.key}));
    return ok ? download(doc.key.split('/').at(-1) || 'document', body) : faultTable(sheet, JSON.parse(await body.text()));
  });

  const list = pager(`caches/${sheet.name}/documents`, state, ({text}) => {
    const listed = JSON.parse(text);
    const row = doc => h('tr', {},
      h('td', {class: 'value'}, doc.key), h('td', {}, doc.contentType), h('td', {class: 'number'}, bytes(doc.bytes)),
      h('td', {class: 'number'}, button('Show', () => view(doc), {class: 'quiet'}), button('Download', () => save(doc), {class: 'quiet'})));
    return {size: listed.length, content: listed.length > 0
      ? table('Documents', ['Key', 'Type', h('th', {class: 'number'}, 'Size'), h('td')], listed.map(row))
      : h('p', {class: 'empty'}, 'No documents. Only those that were saved with readFromApi are shown here.')};
  });
  return card('Documents', null,
    h('div', {class: 'toolbar'},
      form({class: 'controls', role: 'search'}, find, labelled('Key', key), labelled('Match', lookupType), h('button', {class: 'solid'}, 'Find')),
      list.buttons),
    found, list.results);
}
