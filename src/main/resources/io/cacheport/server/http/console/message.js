// The message that Try it holds for a cache, typed or a file, and its sending.
//
// The draft has a `port`, `format`, `charset`, `options` and `text`, and for a document a `key` and `readFromApi`. While it has a
// `file`, that is the message, and `text` only shows it. A reload loses the file, and `fileName` is left to say which it was.

import {may, respond} from './api.js';
import {requireUnchanged} from './files.js';
import {formatOf, FORMATS, textOf} from './formats.js';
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
const LARGEST_TO_EDIT = 512 << 10;
export const LARGEST_TO_READ = 32 << 20;

export const isTable = sheet => sheet.kind !== 'documents';

export const portsOf = sheet => PORTS[sheet.kind ?? 'table'];

export const formatsOf = sheet => Object.keys(FORMATS).filter(format => format !== 'Text' || !isTable(sheet));

export const draftOf = (user, sheet) => kept(user, sheet, 'try', {
  port: portsOf(sheet).find(port => may(user, port.role)).name,
  text: sample(sheet), format: 'JSON', charset: 'UTF-8', key: '', options: '', readFromApi: true,
});

/** Makes a file the message. For a table, plain text is read as CSV, or as TSV if that has been chosen. */
export async function attach(sheet, draft, file, charset) {
  const inUtf8 = await textOf(file, 'UTF-8', LARGEST_TO_READ);
  const format = formatOf(inUtf8, null, file.name.replace(/\.gz$/i, ''));
  // Text in another charset is next to never valid UTF-8, so a choice that was made for an earlier file gives way.
  draft.charset = charset ?? (/[^\0-\x7f]/.test(inUtf8 ?? '') ? 'UTF-8' : draft.charset);
  draft.format = formatsOf(sheet).includes(format) ? format : draft.format === 'TSV' ? 'TSV' : 'CSV';
  draft.file = file;
  draft.fileName = file.name;
  await preview(draft);
}

/** Puts a small file's text in the editor, if it is text in the chosen charset. */
export async function preview(draft) {
  draft.text = draft.file.size > LARGEST_TO_EDIT ? '' : await textOf(draft.file, draft.charset) ?? '';
}

/** Sends the message, and returns its answer as `respond` does. */
export async function post(sheet, draft) {
  const {port, file, text} = draft;
  const query = new URLSearchParams(draft.options);
  if (draft.key !== '') query.set('key', draft.key);
  if (port === 'save') query.set('readFromApi', draft.readFromApi);
  const path = `caches/${sheet.name}/${port}?${query}`;
  const headers = {'Content-Type': contentTypeOf(sheet, draft), 'Idempotency-Key': requestIdOf(draft, path)};
  const send = accept => respond(path, {method: 'POST', body: file ?? text, headers: {...headers, Accept: accept}});

  if (file) await requireUnchanged(file);
  // Records come back in their own format, and so would their faults. Enriching only looks, so it may be asked again.
  let answer = await send(port === 'enrich' ? '*/*' : FORMATS.JSON.type);
  if (!answer.ok && formatOf(null, answer.body.type) !== 'JSON') answer = await send(FORMATS.JSON.type);
  draft.unanswered = undefined;
  return answer;
}

/** What the editor shows is what is meant, whatever encoding an XML text declares. Only a file that it can't show is left to say. */
function contentTypeOf(sheet, {file, text, format, charset}) {
  const {type} = FORMATS[format];
  if (!isTable(sheet)) return file?.type ?? type;
  if (!file) return `${type}; charset=UTF-8`;
  const ofFile = /\.properties(\.gz)?$/i.test(file.name) ? 'text/x-java-properties' : type;
  return text === '' && charset === 'UTF-8' ? ofFile : `${ofFile}; charset=${charset}`;
}

/** Until an answer has come, the same message keeps its id, so that sending it again writes nothing twice. */
function requestIdOf(draft, path) {
  const {file, text, format, unanswered} = draft;
  const message = JSON.stringify([path, format, text === '' && [file?.name, file?.size, file?.lastModified]]);
  if (unanswered?.message !== message || unanswered.text !== text) {
    // Not randomUUID, which a browser withholds from pages that come by plain HTTP from another host.
    draft.unanswered = {message, text, id: crypto.getRandomValues(new Uint32Array(4)).join('-')};
  }
  return draft.unanswered.id;
}
