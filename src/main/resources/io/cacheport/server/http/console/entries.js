// A table's entries, a page at a time: searched, added, edited, deleted, exported and replaced.

import {may, url} from './api.js';
import {documents} from './documents.js';
import {button, card, carefulButton, confirmed, form, h, labelled, notice} from './dom.js';
import {caveatOf, entryForm, plainly} from './entry.js';
import {filePicker, takingFiles} from './files.js';
import {box, reloadWhenRenewed, stateOf} from './listing.js';
import {attach, isTable, post} from './message.js';
import {noticeBoard} from './notices.js';
import {pager} from './pager.js';
import {confirmReplace} from './replace.js';
import {entryTable} from './rows.js';
import {keyOf, rowsOf} from './values.js';
import {tallyOf} from './words.js';
import {writerOf} from './writes.js';

const SEARCH = '$search';
const EXPORTS = {xlsx: 'Excel workbook', csv: 'CSV', jsonl: 'JSON Lines'};

export const entries = view => (isTable(view.sheet) ? tableEntries : documents)(view);

function tableEntries({sheet, user, signal}) {
  const state = stateOf(user, sheet);
  const mayWrite = may(user, 'write');
  const board = noticeBoard();

  const edit = stored => entryForm(sheet, {stored, remove, outdated: list.reload, signal}, (news, tone) => {
    board.say(news, tone);
    list.reload();
  });

  async function remove(stored) {
    const key = keyOf(sheet, stored);
    if (!await confirmed(`Delete ${key}?`, `The entry leaves ${sheet.name}, and can’t be brought back.`, 'Delete')) return;
    board.announce(async () => {
      const {kind, theirs, faults} = await writerOf(sheet).remove(stored).finally(list.reload);
      if (kind === 'rejected') return notice(`Nothing was deleted. ${plainly(faults[0])}`, 'bad');
      return theirs
        ? notice(`Nothing was deleted: someone else has changed ${key}. The list now shows their change.`, 'warn')
        : notice(kind === 'done' ? `Deleted ${key}.` : `${key} had been deleted already.`, 'good');
    });
  }

  async function replaceWith(file) {
    const draft = {port: 'replace', key: '', options: '', charset: 'UTF-8'};
    await attach(sheet, draft, file);
    const {options} = await confirmReplace(sheet, draft, signal);
    if (!options) return;
    board.announce(async () => {
      const {ok, body} = await post(sheet, {...draft, options}).finally(list.reload);
      const answer = JSON.parse(await body.text());
      if (ok) return notice(`Replaced the table: ${tallyOf(answer)}.`, 'good');
      return notice(answer[0].reason.includes('"maxDeletes"')
        ? `Nothing was replaced: the table has gained entries meanwhile, which would be deleted too. Choose ${file.name} again to see them.`
        : `Nothing was replaced. ${plainly(answer[0])}`, 'bad');
    });
  }

  const toolsFor = entry => [
    button('Edit', () => edit(entry), {class: 'quiet', 'aria-label': `Edit ${keyOf(sheet, entry)}`}),
    carefulButton('Delete…', () => remove(entry), {class: 'quiet danger', 'aria-label': `Delete ${keyOf(sheet, entry)}`}),
  ];

  const list = pager(`caches/${sheet.name}/entries`, state, ({ok, text, headers}) => {
    if (!ok) return {size: 0, content: JSON.parse(text).map(fault => notice(plainly(fault), 'bad'))};
    const rows = rowsOf(sheet, text).filter(row => row.action === 'found');
    const none = state.filter.length > 0 ? 'No entry matches.'
      : mayWrite ? 'No entries yet. Add one, or drop a CSV file or a workbook here.' : 'No entries.';
    return {
      size: rows.length,
      total: Number(headers.get('X-Total-Count')),
      content: rows.length > 0 ? entryTable(sheet, rows, mayWrite && toolsFor) : h('p', {class: 'empty'}, none),
    };
  });
  reloadWhenRenewed(list, sheet, signal);

  const content = card('Entries',
    h('div', {class: 'actions'},
      exportMenu(sheet),
      mayWrite && [filePicker('Replace from a file…', replaceWith), button('Add entry', () => edit(), {class: 'solid'})]),
    mayWrite && caveatOf(sheet),
    filters(sheet, state, list),
    list.results,
    board.element);
  return mayWrite ? takingFiles(content, replaceWith) : content;
}

/** A search finds words anywhere. The fields find what a lookup would, with its ranges and wildcards. */
function filters(sheet, state, list) {
  const names = sheet.fields.filter(field => field.key || field.index).map(field => field.name);
  const find = () => void list.start(Object.entries(state.typed).filter(([, value]) => value.trim() !== ''));
  const search = box(state, SEARCH, {type: 'search', name: 'search', placeholder: 'Search all fields', 'aria-label': 'Search all fields'});
  search.addEventListener('input', () => search.value === '' && find());
  return [
    h('div', {class: 'toolbar'},
      form({class: 'controls search', role: 'search'}, find, search, h('button', {}, 'Search')),
      list.buttons),
    h('details', {class: 'filters', open: names.some(name => Object.hasOwn(state.typed, name) && state.typed[name] !== '')},
      h('summary', {}, 'Look up by key'),
      form({class: 'controls'}, find,
        names.map(name => labelled(name, box(state, name, {placeholder: 'any'}))), h('button', {}, 'Find'))),
  ];
}

function exportMenu({name}) {
  const close = () => menu.open = false;
  const summary = h('summary', {class: 'button'}, 'Export all');
  const menu = h('details', {
    class: 'export',
    onfocusout: ({relatedTarget}) => menu.contains(relatedTarget) || menu.matches(':hover') || close(),
    onkeydown: ({key}) => key === 'Escape' && done(),
  }, summary, h('ul', {}, Object.entries(EXPORTS).map(([format, words]) =>
    h('li', {}, h('a', {href: url(`caches/${name}/export?format=${format}`), download: true, onclick: () => done()}, words)))));
  function done() {
    close();
    summary.focus();
  }
  return menu;
}
