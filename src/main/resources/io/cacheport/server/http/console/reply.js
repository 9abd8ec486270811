// What came of a message in Try it.

import {exactly} from './api.js';
import {button, bytes, count, download, h, notice, plural} from './dom.js';
import {LARGEST_TO_QUOTE, textOf} from './message.js';
import {faultTable, lineOf, plainText, rowTable} from './rows.js';

const MOST_ROWS = 500;

/** Returns what is kept of an answer to a draft: no more than is shown. */
export async function replyTo(sheet, {port, format, charset, file, text}, answer) {
  if (!answer.ok) {
    const faults = JSON.parse(answer.text);
    const sent = text || (file?.size <= LARGEST_TO_QUOTE ? await textOf(file, charset) : '');
    const entries = sheet.fields && (format === 'CSV' || format === 'TSV') ? rowsAt(sheet, sent, faults) : entriesIn(sent);
    return {faults, sent: JSON.stringify(Object.fromEntries(faults.map(({index}) => [index, entries[index]])))};
  }
  if (sheet.kind === 'documents' || port === 'replace' || port === 'enrich') {
    const extension = /^\s*[[{]/.test(answer.text) ? 'json' : /^\s*</.test(answer.text) ? 'xml' : format.toLowerCase();
    return {text: answer.text, saveAs: port === 'enrich' && `${file?.name.replace(/\.[^.]*$/, '') ?? sheet.name}-enriched.${extension}`};
  }
  const rows = exactly(answer.text);
  return {
    size: rows.length,
    tally: [...Map.groupBy(rows, row => row.action)].map(([action, its]) => `${count(its.length)} ${action}`).join(', '),
    anyIgnored: rows.some(row => row.ignored),
    rows: JSON.stringify(rows.slice(0, MOST_ROWS)),
  };
}

/** `goToLine` shows a line of the message, if that can be done. */
export function showReply(sheet, reply, goToLine) {
  if (!reply) return h('p', {class: 'empty'}, 'Nothing sent yet.');
  if (reply.failure) return notice(reply.failure, reply.isPending ? '' : 'bad');
  if (reply.faults) {
    return [notice(`Rejected, with ${plural(reply.faults.length, 'fault')}.`, 'bad'), faultTable(sheet, reply.faults, exactly(reply.sent ?? '{}'), goToLine)];
  }
  if (reply.text == null && reply.rows == null) return notice('The reply was too long to keep.');
  if (reply.text != null) {
    return [
      reply.saveAs && h('div', {class: 'actions'},
        button(`Download ${reply.saveAs}`, () => download(reply.saveAs, reply.text), {class: 'solid'}),
        h('span', {class: 'muted hint'}, bytes(new Blob([reply.text]).size))),
      plainText(reply.text),
    ];
  }
  if (reply.size === 0) return notice('No rows.', 'good');
  return [
    notice(`${plural(reply.size, 'row')}: ${reply.tally}.${reply.size > MOST_ROWS ? ` The first ${MOST_ROWS} are shown.` : ''}`, reply.anyIgnored ? '' : 'good'),
    reply.anyIgnored && notice('Some entries lack part of their key, so their data was not written. The put port rejects those.', 'bad'),
    rowTable(sheet, exactly(reply.rows)),
  ];
}

/** Returns the entries of JSON or JSON Lines, to show beside their faults. */
function entriesIn(text) {
  for (const json of [text, `[${text.trim().split(/\s*\n\s*/).join()}]`]) {
    try {
      return [exactly(json)].flat();
    } catch {
      // not this shape
    }
  }
  return [];
}

/** Returns the cells of the lines of a table that have faults, by their entries' indexes. This is only to show them. */
function rowsAt(sheet, text, faults) {
  const lines = text.split(/\r\n?|\n/);
  const fieldOf = cell => sheet.fields.find(field => [field.name, field.from].some(name => name?.toLowerCase() === cell.trim().toLowerCase()));
  const known = ({cells}) => cells.filter(fieldOf).length;
  const header = [...lines.slice(0, 200), ...[...',;\t|'].filter(separator => lines[0].includes(separator)).map(separator => sheet.input?.columns?.join(separator) ?? '')]
    .flatMap(line => [...',;\t|'].map(separator => ({separator, cells: cellsOf(line, separator)})))
    .reduce((best, each) => known(each) > known(best) ? each : best);
  return Object.fromEntries(faults.filter(lineOf).map(fault => [fault.index, Object.fromEntries(
    cellsOf(lines[lineOf(fault) - 1] ?? '', header.separator).slice(0, header.cells.length)
      .map((cell, column) => [fieldOf(header.cells[column])?.name ?? header.cells[column], cell]))]));
}

const cellsOf = (line, separator) =>
  [...`${separator}${line}`.matchAll(new RegExp(`[${separator}](?:"((?:[^"]|"")*)"?)?([^${separator}]*)`, 'g'))]
    .map(([, quoted = '', rest]) => quoted.replaceAll('""', '"') + rest);
