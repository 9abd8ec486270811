// What came of a message in Try it. A reply holds no more than is shown, as plain data, so that it can be kept across a reload.

import {exactly, Unavailable} from './api.js';
import {button, h, notice} from './dom.js';
import {faultyEntries} from './excerpt.js';
import {download} from './files.js';
import {extensionFor, formatOf, isTabular, marked, markOf, textOf} from './formats.js';
import {isTable, LARGEST_TO_READ} from './message.js';
import {documentText, faultTable, plainText, rowTable} from './rows.js';
import {bytes, count, evictionWarning, plural} from './words.js';

const MOST_ROWS = 500;
const WRITES = ['added', 'updated', 'deleted'];

export const PENDING = {kind: 'note', words: 'No answer has come yet. If none does, send it again: it counts once.'};

export function failure(error) {
  const advice = error instanceof Unavailable ? ' The message may have been applied. Send it again: it counts once.' : '';
  return {kind: 'note', words: error.message + advice, tone: 'bad'};
}

/** Returns the reply that is made of the server's answer to a draft. */
export async function replyTo(sheet, sent, answer) {
  if (!answer.ok) return rejection(sheet, sent, JSON.parse(await answer.body.text()));
  if (!isTable(sheet)) return {kind: 'text', text: await documentText(answer.body)};
  return {...await tableReply(sheet, sent, answer), warnings: warningsOf(sheet, answer)};
}

/** Says what a message that was accepted has not done, or has done besides. */
export function warningsOf(sheet, {headers, evicted}) {
  const ignored = headers.get('Cacheport-Ignored')?.split(', ').map(name => name === '...' ? 'and more' : `“${decodeURIComponent(name)}”`);
  return [
    ignored && `Ignored, as the table has no field for ${ignored.length > 1 ? 'them' : 'it'}: ${ignored.join(', ')}.`,
    evictionWarning(sheet, evicted),
  ].filter(Boolean);
}

async function tableReply(sheet, sent, {body, headers}) {
  const text = await body.text();
  if (sent.port === 'replace') return {kind: 'text', text};
  if (sent.port === 'enrich') {
    const stem = sent.file?.name.replace(/\.[^.]*$/, '') ?? sheet.name;
    const format = formatOf(text, body.type);
    return {
      kind: 'text',
      text,
      found: Number(headers.get('Cacheport-Hits')),
      missed: Number(headers.get('Cacheport-Misses')),
      saveAs: `${stem}-enriched.${extensionFor(format, sent.file?.name)}`,
      mark: isTabular(format) && sent.file ? await markFor(sent) : undefined,
    };
  }
  const rows = exactly(text);
  return {
    kind: 'rows',
    size: rows.length,
    tally: [...Map.groupBy(rows, row => row.action)].map(([action, its]) => `${count(its.length)} ${action}`).join(', '),
    hasWritten: rows.some(row => WRITES.includes(row.action)),
    anyMissed: rows.some(row => row.action === 'missed'),
    anyIgnored: rows.some(row => row.ignored),
    text: JSON.stringify(rows.slice(0, MOST_ROWS)),
  };
}

/** Excel reads a table with no mark in the system's charset. That may lack the letters of cached values, so such a file gets a mark too. */
const markFor = async ({file, charset}) => await markOf(file) ?? (charset === 'UTF-8' ? undefined : 'UTF-8');

async function rejection(sheet, sent, faults) {
  const text = sent.file ? await textOf(sent.file, sent.charset, LARGEST_TO_READ) : sent.text;
  return {
    kind: 'faults',
    faults,
    needsCharset: isTable(sheet) && text === null && faults[0].code === 'malformed',
    text: JSON.stringify(faultyEntries(sheet, sent, text ?? '', faults)),
  };
}

/** `goToLine` shows a line of the message, if that can be done. */
export function showReply(sheet, reply, goToLine) {
  if (!reply) return h('p', {class: 'empty'}, 'Nothing sent yet.');
  if (reply.kind === 'note') return notice(reply.words, reply.tone);
  if (reply.kind === 'faults') return showFaults(sheet, reply, goToLine);
  if (reply.text === undefined) return notice('The reply was too long to keep.');
  const warnings = (reply.warnings ?? []).map(words => notice(words, 'warn'));
  return reply.kind === 'rows' ? showRows(sheet, reply, warnings) : showText(reply, warnings);
}

const showFaults = (sheet, {faults, needsCharset, text = '{}'}, goToLine) => [
  notice(`Rejected, with ${plural(faults.length, 'fault')}.`, 'bad'),
  needsCharset && notice('The file is not text in the chosen charset. Choose its charset, and send it again.'),
  faultTable(sheet, faults, exactly(text), goToLine),
];

function showRows(sheet, {size, tally, anyMissed, anyIgnored, text}, warnings) {
  if (size === 0) return [notice('No rows.'), warnings];
  const shown = size > MOST_ROWS ? ` The first ${MOST_ROWS} are shown.` : '';
  return [
    notice(`${plural(size, 'row')}: ${tally}.${shown}`, anyMissed || anyIgnored || warnings.length > 0 ? '' : 'good'),
    warnings,
    anyIgnored && notice('Some entries lack part of their key, so their data was not written. The put port rejects those.', 'bad'),
    rowTable(sheet, exactly(text)),
  ];
}

const showText = ({text, found, missed, saveAs, mark}, warnings) => [
  saveAs && notice(`${count(found)} found, ${count(missed)} missed.${missed > 0 ? ' What was missed has not been filled in.' : ''}`,
    missed > 0 || found === 0 ? 'warn' : 'good'),
  warnings,
  saveAs && h('div', {class: 'actions'},
    button(`Download ${saveAs}`, () => download(saveAs, mark ? marked(text, mark) : text), {class: 'solid'}),
    h('span', {class: 'muted hint'}, bytes(new Blob([text]).size))),
  plainText(text),
];
