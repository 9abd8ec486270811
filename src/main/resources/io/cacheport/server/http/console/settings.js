// The controls of the sheet form, one for each setting that it shows.

import {button, h, input, labelled, select, table} from './dom.js';
import {TYPES} from './sample.js';

const REMOVE = ['least-recently-added', 'least-recently-updated', 'least-recently-accessed', 'least-frequently-accessed', 'all'];
const MATCHES = {equal: undefined, floor: 'floor', prefix: 'prefix', network: 'network'};
const INDEXES = {'no index': undefined, index: true, 'unique index': 'unique'};

/** The members that are a URI, or an object with one. */
export const ENDPOINTS = ['loader', 'source'];

export const uriOf = (sheet, part) => sheet[part]?.uri ?? sheet[part];

export function setUri(sheet, part, uri) {
  sheet[part] = typeof sheet[part] === 'string' ? uri : {...sheet[part], uri};
}

/**
 * Returns controls that edit a sheet in place, and then call `changed`. When a field has come or gone they call `reshaped`, with the
 * selector of what should take the focus. Each is named by its place in the sheet, which is how the validator names a fault.
 */
export function controls(sheet, changed, reshaped) {
  const name = input({name: 'name', value: sheet.name, oninput: () => {
    sheet.name = name.value;
    changed();
  }});
  if (sheet.kind === 'documents') {
    return [labelled('Name', name), h('p', {class: 'muted'}, 'A documents cache has no fields and no threshold.')];
  }
  const entries = input({
    name: 'threshold.entries', inputmode: 'numeric', placeholder: 'no limit', value: sheet.threshold?.entries, oninput: limit,
  });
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
  const named = member => ({name: `fields[${index}].${member}`, 'aria-label': `Field ${index + 1} ${member}`});
  const choice = (member, choices) =>
    select(Object.keys(choices), Object.keys(choices).find(name => choices[name] === field[member]), named(member));
  const name = input({value: field.name, ...named('name')});
  const type = select(TYPES, field.type, named('type'));
  const format = input({value: field.format, placeholder: 'date format', ...named('format')});
  const key = input({type: 'checkbox', checked: field.key, ...named('key')});
  const match = choice('match', MATCHES);
  const indexed = choice('index', INDEXES);
  const compute = input({value: field.compute, ...named('compute')});

  function showWhatApplies() {
    format.hidden = type.value !== 'date' && type.value !== 'timestamp';
    match.hidden = !key.checked;
    indexed.hidden = key.checked;
  }

  /** The field is what its visible controls say, and keeps the members that have none. */
  function read() {
    showWhatApplies();
    Object.assign(field, {
      name: name.value,
      type: type.value,
      key: key.checked || undefined,
      format: !format.hidden && format.value || undefined,
      match: match.hidden ? undefined : MATCHES[match.value],
      index: indexed.hidden ? undefined : INDEXES[indexed.value],
      optional: key.checked && field.ifEmpty === undefined ? undefined : field.optional,
      compute: compute.value || undefined,
    });
    changed();
  }

  function remove() {
    fields.splice(index, 1);
    reshaped('#add-field');
  }

  [name, format, compute].forEach(box => box.addEventListener('input', read));
  [type, key, match, indexed].forEach(control => control.addEventListener('change', read));
  showWhatApplies();
  return h('tr', {class: 'editing'},
    h('td', {}, name),
    h('td', {}, type, format),
    h('td', {}, key),
    h('td', {}, match, indexed),
    h('td', {class: 'formula'}, compute),
    h('td', {}, button('✕', remove, {class: 'quiet', 'aria-label': `Remove field ${index + 1}`})));
}
