// A form for a property sheet. The server's own validator checks it, and it is saved as a file: no cache changes.

import {json, may} from './api.js';
import {button, card, fill, h, labelled, notice, select, update} from './dom.js';
import {download, filePicker, requireUnchanged, takingFiles} from './files.js';
import {CHARSETS} from './formats.js';
import {kept} from './kept.js';
import {latestInto} from './latest.js';
import {sample} from './sample.js';
import {controls, ENDPOINTS, setUri, uriOf} from './settings.js';

const BLANK = {name: 'new-cache', fields: [{name: 'id', type: 'string', key: true}, {name: 'value', type: 'string'}]};
const PAUSE_MILLIS = 200;

/** Below admin, the server gives a placeholder for each URI, which must not end up in a file. */
function asShown(running, user) {
  const sheet = structuredClone(running);
  ENDPOINTS.filter(part => sheet[part] && !may(user, 'admin')).forEach(part => setUri(sheet, part, ''));
  return sheet;
}

export function sheetForm({sheet: running, user}) {
  const state = kept(user, running, 'sheet', {});
  const origin = h('div', {id: 'origin'});
  const charset = select(CHARSETS, 'UTF-8', {name: 'charset', onchange: () => unreadFile && infer(unreadFile)});
  const inferred = h('div', {id: 'inferred', role: 'status'});
  const showInferred = latestInto(inferred);
  const editor = h('div', {class: 'stack'});
  const verdict = h('div', {id: 'verdict', role: 'status'});
  const showVerdict = latestInto(verdict, {retries: true});
  const message = h('pre', {id: 'sample', class: 'wrap'});
  const file = h('pre', {tabindex: 0});
  const save = button('Save JSON file', () => download(`${sheet.name}.json`, fileOf(sheet)), {class: 'solid'});
  let sheet;
  let unreadFile;

  function edit(next) {
    sheet = next;
    fill(editor, controls(sheet, changed, focus => {
      edit(sheet);
      editor.querySelector(focus).focus();
    }));
    changed();
  }

  function changed() {
    const isDraft = fileOf(sheet) !== fileOf(asShown(running, user));
    state.sheet = isDraft ? sheet : undefined;
    update(origin, isDraft
      ? notice('This is your draft. Reset brings back the running sheet.', 'warn')
      : notice('This is the running sheet.'));
    fill(message, sample(sheet));
    fill(file, fileOf(sheet));
    save.disabled = true;
    showVerdict(check);
  }

  async function check(isLatest) {
    const lacking = ENDPOINTS.filter(part => uriOf(sheet, part) === '');
    if (lacking.length > 0) {
      return lacking.map(part => notice(`Give the URI of the ${part}. Only an admin is shown the running one.`, 'bad'));
    }
    await new Promise(resolve => setTimeout(resolve, PAUSE_MILLIS));
    if (!isLatest()) return null;
    const answer = await json('sheets/check', {method: 'POST', body: fileOf(sheet)});
    if (!isLatest()) return null;
    const faults = answer.faults.map(fault => fault.replace(/^sheet[:\d]*: /, ''));
    for (const control of editor.querySelectorAll('[name]')) {
      control.ariaInvalid = faults.some(fault => fault.startsWith(`${control.name} `));
    }
    save.disabled = faults.length > 0;
    return faults.length > 0 ? faults.map(fault => notice(fault, 'bad')) : notice('The sheet is valid.', 'good');
  }

  /** A file that could not be read is tried again when another charset is chosen. */
  const infer = chosen => showInferred(async () => {
    unreadFile = chosen;
    await requireUnchanged(chosen);
    const type = charset.value === 'UTF-8' ? 'text/plain' : `text/plain; charset=${charset.value}`;
    edit(await json(`sheets/infer?${new URLSearchParams({file: chosen.name})}`,
      {method: 'POST', body: chosen, headers: {'Content-Type': type}}));
    unreadFile = undefined;
    return notice(`Inferred from ${chosen.name}. Check its key and types. ${sheet.description ?? ''}`, 'good');
  });

  function startFrom(next) {
    unreadFile = undefined;
    fill(inferred);
    edit(next);
  }

  edit(state.sheet ?? asShown(running, user));
  return h('div', {class: 'columns wide-narrow'},
    takingFiles(card('Property sheet',
      h('div', {class: 'actions'},
        button('Reset', () => startFrom(asShown(running, user))), button('New', () => startFrom(structuredClone(BLANK)))),
      origin,
      h('div', {class: 'controls'},
        filePicker('Infer from a file…', infer), labelled('Its charset', charset), h('span', {class: 'muted hint'}, 'Or drop one here.')),
      inferred, editor, verdict,
      h('footer', {}, h('span', {class: 'muted'}, 'The server follows its sheet files.'), save)), infer),
    h('div', {class: 'stack'}, card('Sample message', null, message), card('File', null, file)));
}

/** Lays the sheet out as people write one: a member, or a field, on each line. */
function fileOf(sheet) {
  const line = value => JSON.stringify(value, null, 1).replace(/,\n */g, ', ').replace(/\n */g, '');
  const members = Object.entries(sheet)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `  "${name}": ${
      name === 'fields' ? `[\n${value.map(field => `    ${line(field)}`).join(',\n')}\n  ]` : line(value)}`);
  return `{\n${members.join(',\n')}\n}\n`;
}
