// What came of a message in Try it. A reply holds no more than is shown, as plain data, so that it can be kept across a reload.

import {exactly, Unavailable} from './api.js';
import {button, h, notice} from './dom.js';
import {faultyEntries} from './excerpt.js';
import {download} from './files.js';
import {extensionFor, formatOf, textOf} from './formats.js';
import {isTable, LARGEST_TO_READ} from './message.js';
import {documentText, faultTable, plainText, rowTable} from './rows.js';
import {bytes, count, plural} from './words.js';

const MOST_ROWS = 500;

export const PENDING = {kind: 'note', words: 'No answer has come yet. If none does, send it again: it counts once.'};

export function failure(error) {
  const advice = error instanceof Unavailable ? ' The message may have been applied. Send it again: it counts once.' : '';
  return {kind: 'note', words: error.message + advice, tone: 'bad'};
}

/** Returns the reply that is made of the server's answer to a draft. */
export async function replyTo(sheet, sent, {ok, body}) {
  if (!ok) return rejection(sheet, sent, JSON.parse(await body.text()));
  if (!isTable(sheet)) return {kind: 'text', text: await documentText(body)};
  const text = await body.text();
  if (sent.port === 'replace') return {kind: 'text', text};
  if (sent.port === 'enrich') {
    const stem = sent.file?.name.replace(/\.[^.]*$/, '') ?? sheet.name;
    return {kind: 'text', text, saveAs: `${stem}-enriched.${extensionFor(formatOf(text, body.type), sent.file?.name)}`};
  }
  const rows = exactly(text);
  return {
    kind: 'rows',
    size: rows.length,
    tally: [...Map.groupBy(rows, row => row.action)].map(([action, its]) => `${count(its.length)} ${action}`).join(', '),
    anyIgnored: rows.some(row => row.ignored),
    text: JSON.stringify(rows.slice(0, MOST_ROWS)),
  };
}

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
  return reply.kind === 'rows' ? showRows(sheet, reply) : showText(reply);
}

const showFaults = (sheet, {faults, needsCharset, text = '{}'}, goToLine) => [
  notice(`Rejected, with ${plural(faults.length, 'fault')}.`, 'bad'),
  needsCharset && notice('The file is not text in the chosen charset. Choose its charset, and send it again.'),
  faultTable(sheet, faults, exactly(text), goToLine),
];

function showRows(sheet, {size, tally, anyIgnored, text}) {
  if (size === 0) return notice('No rows.', 'good');
  const shown = size > MOST_ROWS ? ` The first ${MOST_ROWS} are shown.` : '';
  return [
    notice(`${plural(size, 'row')}: ${tally}.${shown}`, anyIgnored ? '' : 'good'),
    anyIgnored && notice('Some entries lack part of their key, so their data was not written. The put port rejects those.', 'bad'),
    rowTable(sheet, exactly(text)),
  ];
}

const showText = ({text, saveAs}) => [
  saveAs && h('div', {class: 'actions'},
    button(`Download ${saveAs}`, () => download(saveAs, text), {class: 'solid'}),
    h('span', {class: 'muted hint'}, bytes(new Blob([text]).size))),
  plainText(text),
];
