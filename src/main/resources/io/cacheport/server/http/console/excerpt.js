// Finds the entries of a rejected message that have faults. The server has judged them; this is only to show them.

import {exactly} from './api.js';
import {formatOf, FORMATS, isTabular} from './formats.js';
import {fold, lineOf} from './rows.js';

const SEPARATORS = [',', ';', '\t', '|'];
const LINES_BEFORE_A_HEADER = 200;
const LINES_OF_A_ROW = 100;

/** Returns the faulty entries by their indexes, each by the names of the sheet's fields. It leaves out those that it can't read. */
export function faultyEntries(sheet, {format, options}, text, faults) {
  const query = new URLSearchParams(options);
  const joins = new Map((query.get('join') ?? '').split(',').map(pair => pair.split(/:(.*)/, 2).map(part => part.trim())));
  const sources = (sheet.fields ?? []).map(({name, from}) => ({name, path: joins.get(name) ?? from}));
  const entryOf = isTabular(formatOf(text, FORMATS[format].type))
    ? tableReader(text, sources, sheet.input?.columns)
    : jsonReader(text, sources, query.get('records') ?? '');
  return Object.fromEntries(faults.filter(fault => fault.index != null).map(fault => [fault.index, entryOf(fault)]));
}

function jsonReader(text, sources, recordsPath) {
  const records = nodesOf(parse(text)).flatMap(root => follow(root, recordsPath));
  return ({index}) => {
    const record = records[index];
    if (!isObject(record?.value)) return undefined;
    const byPath = sources.filter(({path}) => path).flatMap(({name, path}) =>
      follow(record, path).slice(0, 1).map(({value}) => [name, value]));
    return {...record.value, ...Object.fromEntries(byPath)};
  };
}

/** Reads JSON or JSON Lines. */
function parse(text) {
  try {
    return exactly(text);
  } catch {
    try {
      return text.trim().split(/\s*\n\s*/).map(exactly);
    } catch {
      return [];
    }
  }
}

const isObject = value => typeof value === 'object' && value !== null && !JSON.isRawJSON(value);

/** A node is a value and the node around it. A list stands for each of its items. */
const nodesOf = (value, parent) => Array.isArray(value) ? value.flatMap(item => nodesOf(item, parent)) : [{value, parent}];

const rootOf = node => node.parent ? rootOf(node.parent) : node;

const follow = (start, path) => path.split('/').filter(Boolean)
  .reduce((nodes, name) => nodes.flatMap(node => step(node, name)), [path.startsWith('/') ? rootOf(start) : start]);

function step(node, name) {
  if (name === '..') return node.parent ?? [];
  const member = name.replaceAll('~1', '/').replaceAll('~0', '~');
  return isObject(node.value) && Object.hasOwn(node.value, member) ? nodesOf(node.value[member] ?? [], node) : [];
}

function tableReader(text, sources, columns) {
  const lines = text.split(/\r\n?|\n/);
  const fieldOf = cell => sources.find(({name, path}) => fold(cell) === fold(name) || (path && fold(cell) === fold(path)))?.name;
  const header = headerOf(lines, columns, fieldOf);
  return fault => {
    if (!lineOf(fault)) return undefined;
    const cells = cellsOf(rowAt(lines, lineOf(fault) - 1), header.separator).slice(0, header.cells.length);
    return Object.fromEntries(cells.map((cell, column) => [fieldOf(header.cells[column]) ?? header.cells[column], cell]));
  };
}

/** The header is the line that names the most fields, with the separator that makes it so; or else the sheet's `columns`. */
function headerOf(lines, columns, fieldOf) {
  const start = lines.slice(0, LINES_BEFORE_A_HEADER);
  const named = ({cells}) => cells.filter(fieldOf).length;
  const candidates = SEPARATORS.flatMap(separator => [
    ...start.map(line => ({separator, cells: cellsOf(line, separator)})),
    ...columns && start.some(line => cellsOf(line, separator).length === columns.length) ? [{separator, cells: columns}] : [],
  ]);
  return candidates.reduce((best, candidate) => named(candidate) > named(best) ? candidate : best);
}

/** A quoted cell may go on over several lines. */
const rowAt = (lines, first) => lines.slice(first, first + LINES_OF_A_ROW).join('\n');

/** Returns the cells of a text's first row. */
function cellsOf(text, separator) {
  const cell = new RegExp(`[${separator}](?: *"((?:[^"]|"")*)"?)?([^${separator}\n]*)`, 'gy');
  return [...`${separator}${text}`.matchAll(cell)].map(([, quoted = '', rest]) => quoted.replaceAll('""', '"') + rest);
}
