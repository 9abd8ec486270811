// Replies as tables: a column for each field, and each fault marked at its entry and field.

import {button, fill, h, table} from './dom.js';
import {charsetOf, textOf} from './formats.js';
import {keyOf} from './values.js';
import {bytes, count} from './words.js';

const NUMBERS = ['short', 'int', 'long', 'float', 'double', 'decimal'];
const LONGEST_UNBROKEN_CELL = 40;
const LONGEST_CELL = 1000;
const LONGEST_TEXT = 100_000;

/** Names of fields match whatever their case and the spaces around them. */
export const fold = name => name.trim().toLowerCase();
const cut = (text, length) => text.length > length ? `${text.slice(0, length)}…` : text;
const align = field => NUMBERS.includes(field.type) ? 'number' : '';
export const heading = field => h('th', {class: align(field)}, field.name, field.key && h('span', {class: 'key'}, 'key'));

/** The value that an entry gives a field, whatever the case of its name. */
function text(entry, field) {
  const members = Object.entries(entry ?? {});
  const [, value] = members.find(([name]) => fold(name) === fold(field.name)) ?? [];
  return cut(typeof value === 'string' ? value : JSON.stringify(value) ?? '', LONGEST_CELL);
}

export function valueCell(entry, field) {
  const value = text(entry, field);
  return h('td', {class: `value ${align(field)} ${value.length > LONGEST_UNBROKEN_CELL ? 'long' : ''}`}, value);
}

export const plainText = content => h('pre', {tabindex: 0}, cut(content, LONGEST_TEXT));

/** Returns the text of a document, or says that it has none. */
export const documentText = async blob =>
  await textOf(blob, charsetOf(blob.type)) ?? `The document is ${bytes(blob.size)}, and not text. Download it from the list of documents.`;

/** `toolsFor` gives the buttons of an entry, if there are any. */
export const entryTable = (sheet, rows, toolsFor) =>
  table('Entries', [...sheet.fields.map(heading), ...toolsFor ? [h('td', {class: 'tools'})] : []], rows.map(({entry}) =>
    h('tr', {'data-row': keyOf(sheet, entry)},
      sheet.fields.map(field => valueCell(entry, field)), toolsFor && h('td', {class: 'tools'}, toolsFor(entry)))));

export const rowTable = (sheet, rows) =>
  table('Reply', ['Index', 'Action', ...sheet.fields.map(heading)], rows.map(row =>
    h('tr', {},
      h('td', {}, JSON.stringify(row.index)),
      h('td', {}, h('span', {class: `badge ${row.action}`}, row.action),
        row.ignored && h('small', {}, `ignored: ${row.ignored.join(', ')}`)),
      sheet.fields.map(field => valueCell(row.entry, field)))));

const reason = fault => [h('span', {class: 'badge rejected'}, fault.code), ' ', fault.reason];

export const why = fault => h('p', {}, reason(fault));

/** Returns the line that a fault's reason names, or NaN. */
export const lineOf = fault => Number(fault.reason.match(/^[\w-]+(?:,|: at) line (\d+)/)?.[1]);

/**
 * Shows a rejection. `sent` are the faulty entries by index, as far as the console could read them: those are shown, with their
 * faults marked. `goToLine` shows a line of the message, if that can be done.
 */
export function faultTable(sheet, faults, sent = {}, goToLine = null) {
  const lineLink = fault =>
    goToLine && lineOf(fault) > 0 && button(`Line ${lineOf(fault)}`, () => goToLine(lineOf(fault)), {class: 'link'});
  const placeOf = fault => lineLink(fault) || (lineOf(fault) ? `Line ${lineOf(fault)}` : count(fault.index));
  const {placed = [], loose = []} = Object.groupBy(faults, fault => sent[fault.index] ? 'placed' : 'loose');
  const columns = [...sheet.fields ?? []];
  for (const fault of placed) {
    if (fault.field != null && !columns.some(column => isAbout(fault, column))) columns.push({name: fault.field});
  }
  const rows = [...Map.groupBy(placed, fault => fault.index)].flatMap(([index, its]) => [
    h('tr', {class: 'faulty'}, h('td', {}, placeOf(its[0])), columns.map(column => markedCell(sent[index], column, its))),
    h('tr', {class: 'why'}, h('td'), h('td', {colspan: Math.max(columns.length, 1)}, its.map(why))),
  ]);
  return [
    loose.map(fault => h('p', {}, reason(fault), ' ', lineLink(fault))),
    rows.length > 0 && table('Faults', ['Entry', ...columns.map(heading)], rows),
  ];
}

const isAbout = (fault, column) => fault.field != null && fold(fault.field) === fold(column.name);

function markedCell(entry, column, faults) {
  const fault = faults.find(each => isAbout(each, column));
  const element = valueCell(entry, column);
  return fault ? fill(element, h('mark', {title: fault.reason}, element.textContent || '✕')) : element;
}
