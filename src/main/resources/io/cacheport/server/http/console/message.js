// The message that Try it holds for a cache, typed or a file, and its sending.
//
// The draft has a `port`, `format`, `charset`, `options` and `text`, and for a document a `key` and `readFromApi`. While it has a
// `file`, that is the message, and `text` only shows it. A reload loses the file, and `fileName` is left to say which it was.
//
// A file, or a message that is being mended, brings settings with it. The user's `own` wait meanwhile, and return for the next message.

import {json, may, newRequestId, respond} from './api.js';
import {requireUnchanged} from './files.js';
import {charsetOf, formatOf, FORMATS, textOf} from './formats.js';
import {kept} from './kept.js';
import {sample} from './sample.js';

const PORTS = {
  table: [
    {name: 'input', does: 'Write or look up', role: 'write'},
    {name: 'put', does: 'Always write', role: 'write'},
    {name: 'lookup', does: 'Look up only', role: 'read'},
    {name: 'enrich', does: 'Fill in records', role: 'write'},
    {name: 'delete', does: 'Delete by key', role: 'write'},
    {name: 'replace', does: 'Replace the table', role: 'write'},
  ],
  documents: [
    {name: 'save', does: 'Keep under a key', role: 'write'},
    {name: 'read', does: 'Read by key', role: 'read'},
    {name: 'delete', does: 'Delete by key', role: 'write'},
  ],
};
export const LARGEST_TO_EDIT = 512 << 10;
export const LARGEST_TO_READ = 32 << 20;

export const isTable = sheet => sheet.kind !== 'documents';

export const portsOf = sheet => PORTS[sheet.kind ?? 'table'];

export const formatsOf = sheet => Object.keys(FORMATS).filter(format => format !== 'Text' || !isTable(sheet));

export const draftOf = (user, sheet) => kept(user, sheet, 'try', {
  port: portsOf(sheet).find(port => may(user, port.role)).name,
  text: sample(sheet), format: 'JSON', charset: 'UTF-8', key: '', options: '', readFromApi: true,
});

/** Sets what the user has chosen. During a mend, that is a part of the mend. */
export function choose(draft, name, value) {
  if (draft.isMending && draft.isAccepted) giveBack(draft);
  draft[name] = value;
  if (!draft.isMending) delete draft.own?.[name];
}

function lend(draft, settings) {
  draft.own = {...Object.fromEntries(Object.keys(settings).map(name => [name, draft[name]])), ...draft.own};
  Object.assign(draft, settings);
}

const giveBack = draft => Object.assign(draft, draft.own, {own: undefined, isMending: false, isAccepted: false});

/**
 * Makes a typed text the message. Mending a rejected file in place keeps its port, but a text that is typed over it is a new
 * message. A mend goes on until it is accepted, as its text may well be pasted in whole.
 */
export function write(draft, text, isTypedOver) {
  if (!draft.isMending) delete draft.own?.format; // the text may be the file's, with a change
  if (draft.isAccepted || (isTypedOver && !draft.isMending)) giveBack(draft);
  Object.assign(draft, {text, file: undefined, fileName: undefined});
}

/** Empties the message, and ends a mend. */
export function putAway(draft) {
  Object.assign(giveBack(draft), {text: '', file: undefined, fileName: undefined});
}

/**
 * Makes a file the message, with the settings that are for it alone. Where they name no port, a file is rows to store, of which
 * input would look up those that lack part of their key. For a table, plain text is read as CSV, or as TSV if that has been chosen.
 */
export async function attach(sheet, draft, file, {charset = 'UTF-8', ...settings} = {}) {
  const named = formatOf(await textOf(file, 'UTF-8', LARGEST_TO_READ), null, file.name.replace(/\.gz$/i, ''));
  if (draft.isAccepted || !draft.isMending) giveBack(draft);
  lend(draft, {
    format: formatsOf(sheet).includes(named) ? named : draft.format === 'TSV' ? 'TSV' : 'CSV',
    port: draft.port === 'input' && !draft.isMending ? 'put' : draft.port,
    ...settings,
  });
  Object.assign(draft, {file, fileName: file.name, charset});
  await preview(draft);
}

/** Makes a copy of a rejected message the draft, with the port and the options that it had. */
export async function startMending(sheet, draft, file, {port, options: {key = '', readFromApi, ...options}}) {
  giveBack(draft);
  await attach(sheet, draft, file, {charset: charsetOf(file.type), port, key, readFromApi: readFromApi === 'true', options: asTyped(options)});
  Object.assign(draft, {isMending: true, reply: undefined});
}

/** Writes options as a query that can be read: only what would change its meaning is escaped. */
export const asTyped = options =>
  Object.entries(options).map(([name, value]) => `${name}=${`${value}`.replace(/[%&+]/g, encodeURIComponent)}`).join('&');

/** Puts a small file's text in the editor, if it is text in the chosen charset. */
export async function preview(draft) {
  draft.text = draft.file.size > LARGEST_TO_EDIT ? '' : await textOf(draft.file, draft.charset) ?? '';
}

function pathOf(sheet, {port, options, key, readFromApi}) {
  const query = new URLSearchParams(options);
  if (key !== '') query.set('key', key);
  if (port === 'save') query.set('readFromApi', readFromApi);
  return `caches/${sheet.name}/${port}?${query}`;
}

/** Sends the message, and returns its answer as `respond` does, with how many entries were `evicted` meanwhile. */
export async function post(sheet, draft, signal, options = draft.options) {
  const {port, file, text} = draft;
  const path = pathOf(sheet, {...draft, options});
  const sending = sendingOf(sheet, draft);
  const headers = {'Content-Type': contentTypeOf(sheet, draft), 'Idempotency-Key': sending.id};
  const send = accept => respond(path, {method: 'POST', body: file ?? text, headers: {...headers, Accept: accept}, signal});
  const evictions = () => sheet.threshold && (port === 'put' || port === 'input')
    ? json(`caches/${sheet.name}`, {signal}).then(status => status.evictions)
    : 0;

  if (file) await requireUnchanged(file);
  sending.evictionsBefore ??= await evictions();
  // Records come back in their own format, and so would their faults. Enriching only looks, so it may be asked again.
  let answer = await send(port === 'enrich' ? '*/*' : FORMATS.JSON.type);
  if (!answer.ok && formatOf(null, answer.body.type) !== 'JSON') answer = await send(FORMATS.JSON.type);
  return {...answer, evicted: answer.ok ? await evictions() - sending.evictionsBefore : 0};
}

/** Notes that the user has been shown the answer to the last sending. */
export function settle(sheet, draft, {isAccepted, hasWritten}) {
  Object.assign(draft.last, {isAnswered: true, hasWritten});
  draft.isAccepted = isAccepted && isAsLastSent(sheet, draft);
}

/** What the editor shows is what is meant, whatever encoding an XML text declares. Only a file that it can't show is left to say. */
function contentTypeOf(sheet, {file, text, format, charset}) {
  const {type} = FORMATS[format];
  if (!isTable(sheet)) return file?.type ?? type;
  if (!file) return `${type}; charset=UTF-8`;
  const ofFile = /\.properties(\.gz)?$/i.test(file.name) ? 'text/x-java-properties' : type;
  return text === '' && charset === 'UTF-8' ? ofFile : `${ofFile}; charset=${charset}`;
}

const traitsOf = (sheet, {file, text, format, charset, ...draft}) =>
  JSON.stringify([pathOf(sheet, draft), format, text === '' && [file?.name, file?.size, file?.lastModified, charset]]);

export const isAsLastSent = (sheet, draft) => draft.last?.traits === traitsOf(sheet, draft) && draft.last.text === draft.text;

/** Until an answer has come, the same message keeps its id, so that sending it again writes nothing twice. */
function sendingOf(sheet, draft) {
  if (!isAsLastSent(sheet, draft) || draft.last.isAnswered) {
    draft.last = {traits: traitsOf(sheet, draft), text: draft.text, id: newRequestId()};
  }
  return draft.last;
}
