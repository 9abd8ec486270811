// The box for one field of an entry: it suits the field's type, and says what the field takes.

import {fill, h, input, select} from './dom.js';

const TAKES = {
  short: 'A whole number', int: 'A whole number', long: 'A whole number',
  float: 'A number, such as 1.5', double: 'A number, such as 1.5', decimal: 'A number, such as 19.90',
  timestamp: 'A date and time with its zone, such as 2027-01-31 09:30:00+01:00',
  ip: 'An address or network, such as 192.0.2.7 or 10.0.0.0/8', json: 'JSON', xml: 'XML',
};

const MATCHES = {
  wildcard: 'A * stands for any value',
  floor: 'The entry applies from here on',
  prefix: 'The entry applies to all that starts with this',
  network: 'The entry applies to all addresses in this network',
};

const LONGEST_LINE = 80;

function hintsOf(sheet, field) {
  const {name, type} = field;
  if (field.compute) return [`Computed as ${field.compute}`];
  return [
    type === 'timestamp' && sheet.input?.zone ? `A date and time in ${sheet.input.zone}, such as 2027-01-31 09:30:00` : TAKES[type],
    MATCHES[field.match],
    sheet.fields.some(start => start.until === name) && 'The range ends just before this. If empty, it has no end',
    sheet.fields.some(start => start.through === name) && 'The last value of the range. If empty, it has no end',
    field.truncate && `Counts as the start of its ${field.truncate}`,
    field.index === 'unique' && 'No two entries may have the same',
    sheet.version?.field === name && 'The version, which every change must raise',
  ].filter(Boolean);
}

function controlFor({type}, text) {
  if (type === 'boolean') return select(['', 'true', 'false']);
  if (type === 'date' && /^(?!0000)(\d{4}-\d\d-\d\d)?$/.test(text)) return input({type: 'date', max: '9999-12-31'});
  // Not type=number, which rounds, and takes what it can't read for nothing.
  return type === 'json' || type === 'xml' || /[\r\n]/.test(text) || text.length > LONGEST_LINE
    ? h('textarea', {rows: 3, spellcheck: 'false'})
    : input();
}

/** Returns a box whose `text` is undefined while it is empty. One that is left alone gives back exactly what it was `set` to. */
export function fieldBox(sheet, field, {isFixed}) {
  const id = `field-${sheet.fields.indexOf(field)}`;
  const hints = hintsOf(sheet, field);
  const complaint = h('small', {class: 'complaint'});
  const element = h('div', {class: 'field'});
  let control, given, shown;

  function set(text) {
    control = controlFor(field, text ?? '');
    Object.assign(control, {
      id, name: field.name, value: text ?? '', disabled: isFixed, placeholder: field.ifEmpty ?? '',
      required: (field.key && !field.ifEmpty) || sheet.version?.field === field.name,
    });
    control.setAttribute('aria-describedby', `${id}-about`);
    [given, shown] = [text, control.value];
    fill(element,
      h('span', {}, h('label', {for: id}, field.name), field.key && h('span', {class: 'key'}, 'key')),
      control,
      h('div', {id: `${id}-about`}, complaint, hints.length > 0 && h('small', {}, `${hints.join('. ')}.`)));
  }

  function text() {
    const isBlank = (field.type === 'string' && !field.key ? control.value : control.value.trim()) === '';
    return (control.value === shown ? given : isBlank ? undefined : control.value) ?? field.ifEmpty;
  }

  function complain(words) {
    fill(complaint, words);
    control.ariaInvalid = words ? 'true' : null;
  }

  return {field, element, set, text, complain, focus: () => control.focus(), isFixed};
}
