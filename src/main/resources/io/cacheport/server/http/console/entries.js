// What a cache holds: a table's entries a page at a time, or documents by key.

import {exactly, request, url} from './api.js';
import {button, card, count, fill, form, h, input, labelled, latestInto, notice, select} from './dom.js';
import {entryTable, faultTable, plainText} from './rows.js';

const PAGE = 25;

export const entries = ({sheet}) => sheet.kind === 'documents' ? documents(sheet) : pages(sheet);

function pages(sheet) {
  const keys = sheet.fields.filter(field => field.key).map(field => [field.name, input({placeholder: 'any'})]);
  const results = h('div');
  const show = latestInto(results);
  const place = h('span', {class: 'muted', role: 'status'});
  const previous = button('Previous', () => turnTo(trail.slice(0, -1)));
  const next = button('Next', () => turnTo([...trail, following]));
  let trail; // the pages up to this one, each as its query and the number of entries before it
  let following;

  function turnTo(pagesSoFar) {
    const {query, before} = pagesSoFar.at(-1);
    show(async isLatest => {
      const {ok, text, link} = await request(`caches/${sheet.name}/entries?${query}`);
      const rows = ok ? exactly(text).filter(row => row.action === 'found') : [];
      if (!isLatest()) return null;
      trail = pagesSoFar;
      following = link && {query: link.match(/\?([^>]*)>/)[1], before: before + rows.length};
      enable(trail.length > 1, Boolean(following));
      fill(place, rows.length > 0 && `${count(before + 1)} to ${count(before + rows.length)}`);
      if (!ok) return JSON.parse(text).map(fault => notice(fault.reason, 'bad'));
      return rows.length > 0 ? entryTable(sheet, rows) : h('p', {class: 'empty'}, 'No entries.');
    });
  }

  /** A button that is disabled loses the focus, so the other takes it. */
  function enable(back, on) {
    const focused = document.activeElement;
    previous.disabled = !back;
    next.disabled = !on;
    if (focused.disabled) (back ? previous : next).focus();
  }

  function find() {
    const given = keys.map(([name, box]) => [name, box.value]).filter(([, value]) => value !== '');
    turnTo([{query: new URLSearchParams([...given, ['$limit', PAGE]]), before: 0}]);
  }

  enable(false, false);
  find();
  return card('Entries', h('a', {class: 'button', href: url(`caches/${sheet.name}/export`), download: true}, 'Export all'),
    h('div', {class: 'toolbar'},
      form({class: 'controls', role: 'search'}, find,
        keys.map(([name, box]) => labelled(name, box)), h('button', {class: 'solid'}, 'Find')),
      h('div', {class: 'actions pager'}, place, previous, next)),
    results);
}

function documents(sheet) {
  const key = input({required: true});
  const lookupType = select(['equals', 'like']);
  const results = h('div', {role: 'status'}, h('p', {class: 'empty'}, 'Only documents saved with readFromApi are shown here.'));
  const show = latestInto(results);
  const find = () => show(async () => {
    const query = new URLSearchParams({key: key.value, lookupType: lookupType.value});
    const {ok, text} = await request(`caches/${sheet.name}/read?${query}`, {method: 'POST'});
    return ok ? plainText(text) : faultTable(sheet, JSON.parse(text));
  });
  return card('Documents', null,
    form({class: 'controls', role: 'search'}, find,
      labelled('Key', key), labelled('Match', lookupType), h('button', {class: 'solid'}, 'Find')),
    results);
}
