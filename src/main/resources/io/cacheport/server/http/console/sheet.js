// A form for a property sheet. The server's own validator checks it, and it is saved as a file: no cache changes.

import {json, may} from './api.js';
import {button, card, CHARSETS, download, filePicker, fill, h, input, labelled, latestInto, notice, select, table, takingFiles} from './dom.js';
import {kept} from './kept.js';
import {sample, TYPES} from './sample.js';

const REMOVE = ['least-recently-added', 'least-recently-updated', 'least-recently-accessed', 'all'];
const MATCHES = {equal: undefined, floor: 'floor', prefix: 'prefix', network: 'network'};
const INDEXES = {'no index': undefined, index: true, 'unique index': 'unique'};
const BLANK = {name: 'new-cache', fields: [{name: 'id', type: 'string', key: true}, {name: 'value', type: 'string'}]};
const PAUSE_MILLIS = 200;
const ENDPOINTS = ['loader', 'source'];

const uriOf = (sheet, part) => sheet[part]?.uri ?? sheet[part];

function setUri(sheet, part, uri) {
  sheet[part] = typeof sheet[part] === 'string' ? uri : {...sheet[part], uri};
}

/** Below admin, the server gives a placeholder for each URI, which must not end up in a file. */
function asShown(running, user) {
  const sheet = structuredClone(running);
  ENDPOINTS.filter(part => sheet[part] && !may(user, 'admin')).forEach(part => setUri(sheet, part, ''));
  return sheet;
}

export function sheetForm({sheet: running, user}) {
  const state = kept(user, running, 'sheet', {});
  const charset = select(CHARSETS, 'UTF-8', {name: 'charset'});
  const inferred = h('div', {id: 'inferred', role: 'status'});
  const showInferred = latestInto(inferred);
  const editor = h('div', {class: 'stack'});
  const verdict = h('div', {id: 'verdict', role: 'status'});
  const showVerdict = latestInto(verdict);
  const message = h('pre', {id: 'sample', class: 'wrap'});
  const file = h('pre', {tabindex: 0});
  const save = button('Save JSON file', () => download(`${sheet.name}.json`, fileOf(sheet)), {class: 'solid'});
  let sheet;

  function edit(next) {
    sheet = next;
    fill(editor, controls(sheet, () => {
      state.sheet = sheet;
      changed();
    }, focus => {
      edit(state.sheet = sheet);
      editor.querySelector(focus).focus();
    }));
    changed();
  }

  function changed() {
    fill(message, sample(sheet));
    fill(file, fileOf(sheet));
    save.disabled = true;
    showVerdict(async isLatest => {
      const lacking = ENDPOINTS.filter(part => uriOf(sheet, part) === '');
      if (lacking.length > 0) return lacking.map(part => notice(`Give the URI of the ${part}. Only an admin is shown the running one.`, 'bad'));
      await new Promise(resolve => setTimeout(resolve, PAUSE_MILLIS));
      const {faults} = isLatest() ? await json('sheets/check', {method: 'POST', body: fileOf(sheet)}) : {};
      if (!isLatest()) return null;
      const told = faults.map(fault => fault.replace(/^sheet[:\d]*: /, ''));
      for (const control of editor.querySelectorAll('[name]')) {
        control.ariaInvalid = told.some(fault => fault.startsWith(`${control.name} `));
      }
      save.disabled = told.length > 0;
      return told.length > 0 ? told.map(fault => notice(fault, 'bad')) : notice('The sheet is valid.', 'good');
    });
  }

  const infer = sample => showInferred(async () => {
    edit(state.sheet = await json(`sheets/infer?${new URLSearchParams({file: sample.name})}`,
      {method: 'POST', body: sample, headers: {'Content-Type': `text/plain${charset.value === 'UTF-8' ? '' : `; charset=${charset.value}`}`}}));
    return notice(`Inferred from ${sample.name}. Check its key and types. ${sheet.description ?? ''}`, 'good');
  });
  const reset = () => {
    state.sheet = undefined;
    edit(asShown(running, user));
  };

  edit(state.sheet ?? asShown(running, user));
  return h('div', {class: 'columns wide-narrow'},
    takingFiles(card('Property sheet',
      h('div', {class: 'actions'}, button('Reset', reset), button('New', () => edit(state.sheet = structuredClone(BLANK)))),
      h('div', {class: 'controls'},
        filePicker('Infer from a file…', infer), labelled('Its charset', charset), h('span', {class: 'muted hint'}, 'Or drop one here.')),
      inferred, editor, verdict,
      h('footer', {}, h('span', {class: 'muted'}, 'A server reads its sheets when it starts.'), save)), infer),
    h('div', {class: 'stack'}, card('Sample message', null, message), card('File', null, file)));
}

/** Each control is named by its place in the sheet, which is how the validator names a fault. */
function controls(sheet, changed, reshaped) {
  const name = input({name: 'name', value: sheet.name, oninput: () => {
    sheet.name = name.value;
    changed();
  }});
  if (sheet.kind === 'documents') {
    return [labelled('Name', name), h('p', {class: 'muted'}, 'A documents cache has no fields and no threshold.')];
  }
  const entries = input({name: 'threshold.entries', inputmode: 'numeric', placeholder: 'no limit', value: sheet.threshold?.entries, oninput: limit});
  const remove = select(REMOVE, sheet.threshold?.remove, {name: 'threshold.remove', onchange: limit});

  const persist = input({name: 'persist', type: 'checkbox', checked: sheet.persist === true, onchange: () => {
    sheet.persist = persist.checked || undefined;
    changed();
  }});

  function limit() {
    const typed = entries.value.trim();
    // What is no number goes to the validator as it is.
    sheet.threshold = typed === '' ? undefined : {entries: /^-?\d{1,15}$/.test(typed) ? Number(typed) : typed, remove: remove.value};
    changed();
  }

  return [
    labelled('Name', name),
    table('Fields', ['Field', 'Type', 'Key', 'Found by', 'Computed as', h('td')],
      sheet.fields.map((_, index) => fieldRow(sheet.fields, index, changed, reshaped))),
    h('div', {}, button('Add field', () => {
      sheet.fields.push({name: '', type: 'string'});
      reshaped('tbody tr:last-child input');
    }, {id: 'add-field'})),
    h('div', {class: 'controls'}, labelled('Threshold', entries), labelled('When full, remove', remove), labelled('Persist', persist)),
    ENDPOINTS.filter(part => part in sheet).map(part => labelled(`URI of the ${part}`,
      input({name: part, value: uriOf(sheet, part), oninput: ({target}) => {
        setUri(sheet, part, target.value);
        changed();
      }}))),
  ];
}

function fieldRow(fields, index, changed, reshaped) {
  const field = fields[index];
  const bound = (member, read) => ({
    name: `fields[${index}].${member}`,
    'aria-label': `Field ${index + 1} ${member}`,
    [['type', 'match', 'index'].includes(member) ? 'onchange' : 'oninput']: ({target}) => {
      field[member] = read(target);
      format.hidden = !isDate(field);
      field.format = isDate(field) && format.value || undefined;
      match.hidden = !field.key;
      indexed.hidden = !!field.key;
      field[field.key ? 'index' : 'match'] = undefined;
      changed();
    },
  });
  const format = input({value: field.format, placeholder: 'date format', hidden: !isDate(field), ...bound('format', box => box.value)});
  const choice = (member, choices, hidden) => select(Object.keys(choices),
    Object.keys(choices).find(name => choices[name] === (field[member] || undefined)),
    {hidden, ...bound(member, box => choices[box.value])});
  const match = choice('match', MATCHES, !field.key);
  const indexed = choice('index', INDEXES, !!field.key);
  const drop = () => {
    fields.splice(index, 1);
    reshaped('#add-field');
  };
  return h('tr', {class: 'editing'},
    h('td', {}, input({value: field.name, ...bound('name', box => box.value)})),
    h('td', {}, select(TYPES, field.type, bound('type', box => box.value)), format),
    h('td', {}, input({type: 'checkbox', checked: field.key, ...bound('key', box => box.checked || undefined)})),
    h('td', {}, match, indexed),
    h('td', {class: 'formula'}, input({value: field.compute, ...bound('compute', box => box.value || undefined)})),
    h('td', {}, button('✕', drop, {class: 'quiet', 'aria-label': `Remove field ${index + 1}`})));
}

const isDate = field => field.type === 'date' || field.type === 'timestamp';

/** Lays the sheet out as people write one: a member, or a field, on each line. */
function fileOf(sheet) {
  const line = value => JSON.stringify(value, null, 1).replace(/,\n */g, ', ').replace(/\n */g, '');
  const members = Object.entries(sheet)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `  "${name}": ${
      name === 'fields' ? `[\n${value.map(field => `    ${line(field)}`).join(',\n')}\n  ]` : line(value)}`);
  return `{\n${members.join(',\n')}\n}\n`;
}
