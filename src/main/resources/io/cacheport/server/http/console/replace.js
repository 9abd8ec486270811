// Shows what a new table would add, change and delete, and asks whether it should. The server reads it just as it would for real.

import {button, carefulButton, h, input, labelled, modal, notice, select, table} from './dom.js';
import {caveatOf} from './entry.js';
import {CHARSETS} from './formats.js';
import {latestInto} from './latest.js';
import {post, preview} from './message.js';
import {replyTo, showReply, warningsOf} from './reply.js';
import {heading, valueCell} from './rows.js';
import {membersOf, rowsOf} from './values.js';
import {count} from './words.js';

const WORDS = {deleted: 'deleted', updated: 'changed', added: 'added'};

/** Returns a draft's options with one more, which takes the place of any of that name. */
function optionsWith({options}, name, value) {
  const query = new URLSearchParams(options);
  query.set(name, value);
  return `${query}`;
}

/**
 * Resolves to {options} if the user agrees and a second look finds the same changes. With those options the draft deletes no more
 * entries than they were shown. Otherwise it resolves to {rejection}, which is the reply if the draft was rejected. The user may
 * choose the draft's charset meanwhile.
 */
export const confirmReplace = (sheet, draft, signal) => new Promise(resolve => {
  const results = h('div', {class: 'stack', 'aria-live': 'polite'}, h('p', {class: 'empty'}, 'Comparing it with the table…'));
  const show = latestInto(results);
  const charset = select([...new Set([...CHARSETS, draft.charset])], draft.charset, {name: 'charsetOfTable', onchange: async () => {
    draft.charset = charset.value;
    await preview(draft);
    compare();
  }});
  const tab = input({name: 'tab', value: new URLSearchParams(draft.options).get('tab'), onchange: () => compare()});
  const [charsetField, tabField] = [labelled('Charset of the file', charset), labelled('Worksheet', tab)];
  const cancel = button('Cancel', () => dialog.close(), {autofocus: true});
  const replace = carefulButton('Replace', () => compare(checksum), {class: 'danger solid'});
  // A table that senders keep writing would never look the same twice.
  const replaceAnyway = carefulButton('Replace without another look', () => dialog.close('Replace'), {class: 'danger'});
  let agreed, checksum, rejection;

  /** Shows what the draft would do. If that has the checksum that the user has `accepted`, the dialog closes instead. */
  const compare = accepted => show(async (isLatest, asking) => {
    if (accepted) cancel.focus(); // the button that has the focus is about to lose it
    replace.disabled = replaceAnyway.hidden = true;
    const options = tab.value === '' ? draft.options : optionsWith(draft, 'tab', tab.value);
    const trial = {...draft, options: optionsWith({options}, 'dryRun', true)};
    const answer = await post(sheet, trial, asking);
    const [text, reply] = answer.ok ? [await answer.body.text()] : [null, await replyTo(sheet, trial, answer)];
    if (!isLatest()) return null;
    rejection = reply;
    if (reply) {
      tabField.hidden &&= !reply.faults.some(fault => fault.reason.includes('option "tab"'));
      charsetField.hidden &&= !reply.needsCharset || !tabField.hidden;
      return showReply(sheet, reply);
    }
    const counts = JSON.parse(text);
    agreed = optionsWith({options}, 'maxDeletes', counts.deleted);
    checksum = counts.checksum;
    if (checksum === accepted) return dialog.close('Replace');
    replace.disabled = false;
    replaceAnyway.hidden = !accepted;
    return [
      accepted && notice('Nothing was replaced: the table has changed since you were shown this. Check it, and press Replace again.', 'warn'),
      figures(counts),
      warningsOf(sheet, answer).map(words => notice(words, 'warn')),
      examples(sheet, counts, rowsOf(sheet, membersOf(text).get('examples'))),
    ];
  });

  charsetField.hidden = !draft.file || draft.charset === 'UTF-8';
  tabField.hidden = tab.value === '';
  const dialog = modal(`Replace all of ${sheet.name}?`,
    {class: 'wide', signal, onclose: () => resolve(dialog.returnValue === 'Replace' ? {options: agreed} : {rejection})},
    h('p', {}, `Nothing has changed yet. This is what ${draft.fileName ?? 'the message'} would do.`),
    h('div', {class: 'stack'},
      caveatOf(sheet),
      h('div', {class: 'controls choices'}, charsetField, tabField),
      results,
      h('div', {class: 'actions'}, cancel, replaceAnyway, replace)));
  compare();
});

const figures = counts => h('dl', {class: 'figures'},
  Object.entries({added: 'Added', updated: 'Changed', deleted: 'Deleted', unchanged: 'Unchanged'}).map(([action, term]) =>
    h('div', {class: counts[action] > 0 && action}, h('dt', {}, term), h('dd', {class: 'figure'}, count(counts[action])))));

function examples(sheet, counts, rows) {
  const changes = counts.added + counts.updated + counts.deleted;
  if (changes === 0) return notice('The table has just these entries already.', 'good');
  return [
    rows.length > 0 && table('Changes', ['Would be', ...sheet.fields.map(heading)], rows.map(row => h('tr', {},
      h('td', {}, h('span', {class: `badge ${row.action}`}, WORDS[row.action])),
      sheet.fields.map(field => changeCell(row, field))))),
    rows.length < changes && h('p', {class: 'muted'}, `These are ${count(rows.length)} of the ${count(changes)} changes: the first of each kind.`),
  ];
}

function changeCell({entry, before}, field) {
  const cell = valueCell(entry, field);
  if (before && before[field.name] !== entry[field.name]) {
    const shown = each => valueCell(each, field).textContent || '(empty)';
    cell.replaceChildren(h('del', {}, shown(before)), ' → ', h('ins', {}, shown(entry)));
  }
  return cell;
}
