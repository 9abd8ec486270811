// The form in which a person adds or edits one entry.

import {Unavailable} from './api.js';
import {button, carefulButton, form, h, modal, notice, table} from './dom.js';
import {fieldBox} from './inputs.js';
import {latestInto} from './latest.js';
import {entryTable, fold, valueCell} from './rows.js';
import {differing, entryWith, keyOf} from './values.js';
import {count, evictionWarning} from './words.js';
import {hasTotals, writerOf} from './writes.js';

/** Says why a change by hand may not last, or not reach everybody. */
export function caveatOf(sheet) {
  const words = sheet.source ? 'This table is loaded from a source. The next load undoes what you change here, so change the source too.'
    : sheet.loader ? 'This table loads its entries from elsewhere. What you change here lasts only until the entry is loaded again.'
      : sheet.scope === 'node' && 'Each server has a table of its own. What you change here holds for this server only.';
  return words && notice(words, 'warn');
}

/**
 * Opens the form for the entry that is `stored`, which `remove` deletes, or for a new one that starts as `given`. `saved` is told
 * the news, and its tone. `outdated` is called if the form is left unsaved after it has shown someone else's change.
 */
export function entryForm(sheet, {stored, given = stored ?? entryWith([]), remove, outdated, signal}, saved) {
  const listed = stored;
  const writer = writerOf(sheet);
  // A version that is too low is no rejection, so a new key could lose the entry: its delete would go through alone.
  const isKeyFixed = Boolean(stored && sheet.version);
  const boxes = sheet.fields.map(field =>
    fieldBox(sheet, field, {isFixed: field.key ? isKeyFixed : Boolean(field.compute) && !hasTotals(sheet)}));
  boxes.forEach(box => box.set(given[box.field.name]));
  const outcome = h('div', {class: 'stack outcome', role: 'alert', tabindex: -1});
  const show = latestInto(outcome);
  const typed = () => entryWith(boxes.map(box => [box.field.name, box.text()]));
  let isSaved = false;
  let mayEvict = false;

  async function save() {
    const entry = typed();
    if (stored && differing(sheet.fields, stored, entry).length === 0) return dialog.close();
    const [opened, wasWarned] = [stored, mayEvict];
    await show(async isLatest => {
      const faults = faultsOfJson(sheet, entry);
      const result = faults.length > 0 ? {kind: 'rejected', faults} : await writer.save(stored, entry, {mayEvict}).catch(unanswered);
      if (result.kind === 'done') return finish(result);
      if (!isLatest()) return null;
      boxes.forEach(box => box.complain(null));
      return explanations[result.kind](result);
    });
    if (stored !== opened || mayEvict !== wasWarned) outcome.focus(); // or a second Enter would pass the warning unseen
    (dialog.querySelector('.field:has([aria-invalid])') ?? outcome).scrollIntoView({block: 'nearest'});
  }

  function finish({entry, evicted}) {
    const news = `${listed ? 'Saved' : 'Added'} ${keyOf(sheet, entry)}.`;
    const warning = evictionWarning(sheet, evicted);
    dialog.close();
    if (!isSaved) saved(warning ? `${news} ${warning}` : news, warning ? 'warn' : 'good');
    isSaved = true;
  }

  function leaveToRemove() {
    dialog.close();
    if (stored) remove(stored);
  }

  const explanations = {
    overtaken({theirs}) {
      const [before, mine] = [stored, typed()];
      stored = theirs;
      if (!theirs) return notice('Nothing was saved: this entry has been deleted since you opened it. To add it again, press Save.', 'warn');
      const own = differing(sheet.fields, before, mine);
      boxes.filter(box => !own.includes(box.field)).forEach(box => box.set(theirs[box.field.name]));
      return [
        notice('Nothing was saved: someone else has changed this entry since you opened it. ' +
          'The form has taken their values, except where you have typed your own. Check it, and press Save again.', 'warn'),
        comparison(differing(sheet.fields, before, theirs), before, theirs, typed()),
      ];
    },
    full() {
      mayEvict = true;
      return notice(`Nothing was saved: the table is full, as it holds at most ${count(sheet.threshold.entries)}. A new entry evicts ` +
        `${sheet.threshold.remove === 'all' ? 'all the others' : 'another'}. To add it all the same, press Save again.`, 'warn');
    },
    taken: ({theirs}) => [
      notice('Nothing was saved: another entry has this key. Choose another key, or edit that entry.', 'warn'),
      theirs && entryTable(sheet, [{entry: theirs}]),
    ],
    stale: () => explanations.rejected({faults: [{field: sheet.version.field, reason: 'This key has had this version or a later one. Give a higher one'}]}),
    rejected({faults}) {
      const boxOf = fault => boxes.find(box => !box.isFixed && fold(box.field.name) === fold(fault.field ?? ''));
      const {placed = [], loose = []} = Object.groupBy(faults, fault => boxOf(fault) ? 'placed' : 'loose');
      placed.forEach(fault => boxOf(fault).complain(plainly(fault)));
      boxes.find(box => placed.some(fault => boxOf(fault) === box))?.focus();
      return notice(['Nothing was saved. ', loose.map(fault => `${plainly(fault)} `), placed.length > 0 && 'Mend what is marked.'], 'bad');
    },
  };

  const dialog = modal(stored ? `Edit an entry of ${sheet.name}` : `Add an entry to ${sheet.name}`,
    {class: 'entry', signal, onclose: () => !isSaved && stored !== listed && outdated()},
    form({class: 'stack'}, () => void save(),
      caveatOf(sheet),
      hasTotals(sheet) && notice(stored
        ? 'Every value is saved just as it stands here. Nothing is added to a total, and no formula is worked out.'
        : 'Leave the computed fields empty to have them worked out. If you fill in any, all is saved just as it stands here.'),
      isKeyFixed && notice('To change the key, add a new entry and delete this one.'),
      boxes.map(box => box.element),
      outcome,
      h('div', {class: 'actions'},
        stored && button('Delete…', leaveToRemove, {class: 'danger'}),
        button('Cancel', () => dialog.close()),
        carefulButton('Save', null, {type: 'submit', class: 'solid'}))));
  const open = boxes.filter(box => !box.isFixed);
  (open.find(({field}) => field.key && !(field.name in given)) ?? open.find(({field}) => !field.key) ?? open[0])?.focus();
}

function unanswered(error) {
  throw error instanceof Unavailable ? new Error(`${error.message} The entry may have been saved. It is safe to press Save again.`) : error;
}

/** The text of a json field becomes a part of the message, so it must be one whole value. */
const faultsOfJson = (sheet, entry) => sheet.fields.filter(({name, type}) => type === 'json' && name in entry).flatMap(({name}) => {
  try {
    JSON.parse(entry[name]);
    return [];
  } catch {
    return [{field: name, reason: 'This is not JSON. Check its quotes, commas and brackets'}];
  }
});

/** Returns a fault's reason as a sentence, without its place in a message that the user has never seen. */
export const plainly = ({reason}) => `${reason.replace(/^[\w-]+(, entry \d+)?: /, '').replace(/^[a-z]/, letter => letter.toUpperCase())}.`;

const comparison = (fields, ...entries) => fields.length > 0 &&
  table('Their changes', ['Field', 'Was', 'Theirs', 'In the form'], fields.map(({name}) =>
    h('tr', {}, h('td', {}, name), entries.map(entry => valueCell(entry, {name})))));
