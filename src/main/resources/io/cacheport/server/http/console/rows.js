// Replies as tables: a column for each field, and each fault marked at its entry and field.

import {button, count, h, table} from './dom.js';

const NUMBERS = ['short', 'int', 'long', 'float', 'double', 'decimal'];
const LONGEST_CELL = 1000;
const LONGEST_TEXT = 100_000;

const fold = name => name.trim().toLowerCase();
const cut = (text, length) => text.length > length ? `${text.slice(0, length)}…` : text;
const align = field => NUMBERS.includes(field.type) ? 'number' : '';
const heading = field => h('th', {class: align(field)}, field.name, field.key && h('span', {class: 'key'}, 'key'));

/** The value that an entry gives a field, whatever the case of its name. */
function text(entry, field) {
  const members = Object.entries(entry ?? {});
  const [, value] = members.find(([name]) => fold(name) === fold(field.name)) ?? [];
  return cut(typeof value === 'string' ? value : JSON.stringify(value) ?? '', LONGEST_CELL);
}

const cell = (entry, field) => h('td', {class: `value ${align(field)}`}, text(entry, field));

export const plainText = content => h('pre', {tabindex: 0}, cut(content, LONGEST_TEXT));

export const entryTable = (sheet, rows) =>
  table('Entries', sheet.fields.map(heading), rows.map(row => h('tr', {}, sheet.fields.map(field => cell(row.entry, field)))));

export const rowTable = (sheet, rows) =>
  table('Reply', ['Index', 'Action', ...sheet.fields.map(heading)], rows.map(row =>
    h('tr', {},
      h('td', {}, JSON.stringify(row.index)),
      h('td', {}, h('span', {class: `badge ${row.action}`}, row.action),
        row.ignored && h('small', {}, `ignored: ${row.ignored.join(', ')}`)),
      sheet.fields.map(field => cell(row.entry, field)))));

export const why = fault => h('p', {}, h('span', {class: 'badge rejected'}, fault.code), ' ', fault.reason);

/** Returns the line that a fault's reason names, or NaN. */
export const lineOf = fault => Number(fault.reason.match(/^[^:]*?, line (\d+)/)?.[1]);

/** Shows a rejection. `sent` are the message's entries by index, as far as the console could read them. */
export function faultTable(sheet, faults, sent = {}, goToLine = null) {
  const placed = faults.filter(fault => fault.index != null);
  const columns = [...sheet.fields ?? []];
  for (const {field} of placed) {
    if (field != null && !columns.some(column => fold(column.name) === fold(field))) columns.push({name: field});
  }
  const place = (index, line) => !line ? count(index) : goToLine ? button(`Line ${line}`, () => goToLine(line), {class: 'link'}) : `Line ${line}`;
  const rows = [...Map.groupBy(placed, fault => fault.index)].flatMap(([index, its]) => [
    h('tr', {class: 'faulty'}, h('td', {}, place(index, lineOf(its[0]))), columns.map(column => {
      const fault = its.find(({field}) => field != null && fold(field) === fold(column.name));
      return fault
        ? h('td', {class: `value ${align(column)}`}, h('mark', {title: fault.reason}, text(sent[index], column) || '✕'))
        : cell(sent[index], column);
    })),
    h('tr', {class: 'why'}, h('td'), h('td', {colspan: Math.max(columns.length, 1)}, its.map(why))),
  ]);
  return [
    faults.filter(fault => fault.index == null).map(why),
    rows.length > 0 && table('Faults', ['Entry', ...columns.map(heading)], rows),
  ];
}
