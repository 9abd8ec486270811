// The keys of a cache's documents, a page at a time.

import {respond} from './api.js';
import {button, card, form, h, labelled, select, table} from './dom.js';
import {download} from './files.js';
import {latestInto} from './latest.js';
import {box, reloadWhenRenewed, stateOf} from './listing.js';
import {pager} from './pager.js';
import {documentText, plainText, why} from './rows.js';
import {bytes} from './words.js';

export function documents({sheet, user, signal}) {
  const state = stateOf(user, sheet);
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
