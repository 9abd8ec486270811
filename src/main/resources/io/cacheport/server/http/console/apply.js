// Puts a sheet in force: shows the server's dry run, applies it if the user agrees, and loads the table that it was inferred from.

import {json, Unavailable} from './api.js';
import {setAt} from './controls.js';
import {button, carefulButton, fill, goTo, h, input, modal, notice} from './dom.js';
import {latestInto} from './latest.js';
import {afterPoll, historyOf} from './live.js';
import {asTyped, attach, post} from './message.js';
import {replyTo, showReply} from './reply.js';
import {fileOf, sheetOf} from './sheetfile.js';
import {plural} from './words.js';

/** Cuts a refusal that `migrate` would lift into what would be lost, and the field if it is a field's values. */
const LOSS = /^[\w-]+: (.*); (?:keep|raise) .*"migrate": \{(?:"drop": \[(".*")]|"evict": true)}$/;

const isLoss = change => / would (delete|remove) /.test(change);
const sentence = words => `${words[0].toUpperCase()}${words.slice(1)}.`;

/** Resolves when the dialog has closed, to the sheet as it was applied if all has been done. A `table` is the {file, charset, options} of rows to load. */
export const apply = (draft, table) => new Promise(resolve => {
  const sheet = sheetOf(fileOf(draft));
  const isNew = !historyOf(sheet.name);
  const results = h('div', {class: 'stack', 'aria-live': 'polite', tabindex: -1});
  const show = latestInto(results);
  const actions = h('div', {class: 'actions'});
  const withRows = input({type: 'checkbox', name: 'withRows', checked: true});
  const close = button('Cancel', () => dialog.close(), {autofocus: true});
  const put = (query, signal) => json(`caches/${sheet.name}/sheet${query}`, {method: 'PUT', body: fileOf(sheet), signal});
  let isDone = false;

  function offer(...buttons) {
    fill(actions, close, buttons);
    close.focus();
  }

  const rehearse = () => show(async (isLatest, signal) => {
    offer();
    fill(results, h('p', {class: 'muted'}, 'Trying it out…'));
    const {changes, refusal} = await put('?dryRun=true', signal).catch(error => {
      if (error instanceof Unavailable) throw error;
      return {refusal: error.message.split('\n')};
    });
    if (refusal) return refused(refusal);
    // The other lines say what migrate does.
    const told = changes.filter(change => changes.length === 1 || !change.startsWith('migrate changes '));
    offer(carefulButton('Apply', putInForce, {class: told.some(isLoss) ? 'danger solid' : 'solid'}));
    return [
      h('p', {class: 'muted'}, changes.length > 0 ? 'Nothing has changed yet. If you apply it:' : 'The cache has this sheet already.'),
      h('ul', {class: 'changes'}, told.map(change => h('li', {class: isLoss(change) && 'loss'}, sentence(change)))),
      isNew && !sheet.persist && !sheet.source && !sheet.loader && notice('Its entries are only in memory, and a restart loses them. ' +
        'To keep them, tick “Keep it over a restart” under “Storage and size”.', 'warn'),
      table && h('label', {class: 'check'}, withRows, `Then load the rows of ${table.file.name}`,
        !isNew && ', over any entries that have their keys'),
    ];
  });

  function refused(reasons) {
    const losses = reasons.map(reason => reason.match(LOSS));
    if (!losses.every(Boolean)) return [notice('It was refused, and nothing has changed.', 'bad'), reasons.map(reason => h('p', {}, reason))];
    offer(carefulButton('Let them go…', () => {
      for (const [, , field] of losses) {
        if (field) setAt(sheet, 'migrate.drop', [...sheet.migrate?.drop ?? [], JSON.parse(field)]);
        else setAt(sheet, 'migrate.evict', true);
      }
      return rehearse();
    }, {class: 'danger'}));
    return [
      notice('This would lose what is stored, so nothing has changed.', 'bad'),
      h('ul', {class: 'changes'}, losses.map(([, loss]) => h('li', {}, sentence(loss)))),
      h('p', {class: 'muted'}, 'If you let them go, you are first shown all that would be lost.'),
    ];
  }

  /** A sheet that is in force already changes nothing, and the rows keep their request id. So all may be tried again. */
  const putInForce = () => show(async () => {
    fill(close, 'Close');
    offer();
    fill(results, h('p', {class: 'muted'}, 'Applying it…')).focus(); // a second press must not close the dialog
    try {
      await put('');
      fill(dialog.querySelector('h2'), 'Applied');
      const loaded = table && withRows.checked ? await load() : null;
      isDone = loaded?.kind !== 'faults';
      await listed(sheet.name);
      if (isDone) offer(button('Show entries', () => dialog.close('entries'), {class: 'solid'}));
      actions.lastChild.focus();
      return [notice(`${sheet.name} runs with this sheet.`, 'good'), loaded && aboutRows(loaded)];
    } catch (error) {
      offer(carefulButton('Try again', putInForce));
      throw error;
    }
  });

  async function load() {
    // The message outlasts this dialog, and so does its request id.
    const message = table.message ??= {key: '', options: asTyped(table.options), port: 'put'};
    await attach(sheet, message, table.file, {charset: table.charset});
    return replyTo(sheet, message, await post(sheet, message));
  }

  function aboutRows(reply) {
    if (reply.kind === 'faults') {
      return [h('p', {}, `No row of ${table.file.name} was loaded. Mend the sheet or the file, and apply it again.`), showReply(sheet, reply)];
    }
    return [
      notice(`Loaded ${plural(reply.size, 'row')}: ${reply.tally}.`, reply.warnings.length > 0 ? '' : 'good'),
      isNew && reply.tally.includes('updated') && notice('Some rows have the same key, and of those the last one counts.', 'warn'),
      reply.warnings.map(words => notice(words, 'warn')),
    ];
  }

  const dialog = modal(isNew ? `Start the cache ${sheet.name}?` : `Change the sheet of ${sheet.name}?`, {class: 'applying', onclose: () => {
    if (dialog.returnValue === 'entries') goTo(sheet.name, 'entries');
    resolve(isDone && sheet);
  }}, results, actions);
  rehearse();
});

/** The page can only go to a cache that is in its list. */
const listed = async name => {
  while (!historyOf(name)) await new Promise(resolve => afterPoll(resolve, {once: true}));
};
