// The message that Try it holds for a cache, typed or a file, and its sending.

import {may, request} from './api.js';
import {CHARSETS} from './dom.js';
import {kept} from './kept.js';
import {sample} from './sample.js';

const PORTS = {
  table: [
    {name: 'input', does: 'Write or look up', role: 'write'},
    {name: 'put', does: 'Always write', role: 'write'},
    {name: 'lookup', does: 'Look up only', role: 'read'},
    {name: 'enrich', does: 'Fill in cached data', role: 'write'},
    {name: 'delete', does: 'Delete by key', role: 'write'},
    {name: 'replace', does: 'Replace the table', role: 'write'},
  ],
  documents: [
    {name: 'save', does: 'Keep under a key', role: 'write'},
    {name: 'read', does: 'Read by key', role: 'read'},
    {name: 'delete', does: 'Delete by key', role: 'write'},
  ],
};
export const FORMATS = {JSON: 'application/json', CSV: 'text/csv', TSV: 'text/tab-separated-values', XML: 'application/xml'};
const BY_EXTENSION = new Map([['json', 'JSON'], ['jsonl', 'JSON'], ['ndjson', 'JSON'], ['csv', 'CSV'], ['tsv', 'TSV'], ['xml', 'XML']]);
const LARGEST_TO_EDIT = 1 << 19;
export const LARGEST_TO_QUOTE = 32 << 20;

export const portsOf = sheet => PORTS[sheet.kind ?? 'table'];

export const draftOf = (user, sheet) => kept(user, sheet, 'try', {
  port: portsOf(sheet).find(port => may(user, port.role)).name,
  text: sample(sheet), format: 'JSON', charset: 'UTF-8', key: '', options: '', readFromApi: true,
});

/** Returns the extension that suits a text of a content type, as the server would read it. */
export const extensionOf = ({body, contentType}) =>
  /^\s*</.test(body) ? 'xml' : /^\s*[[{]/.test(body) ? 'json' : /csv/i.test(contentType) ? 'csv' : /tab-sep/i.test(contentType) ? 'tsv' : 'txt';

/** Makes a file the message. One of no known format is read as a table, in the form that has been chosen. */
export async function attach(draft, file, contentType) {
  const named = contentType?.match(/charset="?([\w-]+)/i)?.[1];
  draft.file = file;
  draft.fileName = file.name;
  draft.format = BY_EXTENSION.get(file.name.split('.').at(-1).toLowerCase()) ?? (draft.format === 'TSV' ? 'TSV' : 'CSV');
  if (contentType !== undefined) draft.charset = CHARSETS.find(each => each.toLowerCase() === named?.toLowerCase()) ?? named ?? 'UTF-8';
  // Text in another charset is next to never valid UTF-8, so a choice that was made for an earlier file gives way.
  else if (/[^\0-\x7f]/.test(await textOf(file.slice(0, LARGEST_TO_QUOTE), 'UTF-8'))) draft.charset = 'UTF-8';
  await preview(draft);
}

/** Puts a small file's text in the editor, if it is text in the chosen charset. */
export async function preview(draft) {
  draft.text = draft.file.size > LARGEST_TO_EDIT ? '' : await textOf(draft.file, draft.charset);
}

export async function textOf(file, charset) {
  try {
    const text = new TextDecoder(charset, {fatal: true}).decode(await file.arrayBuffer());
    return text.includes('\0') ? '' : text;
  } catch {
    return '';
  }
}

/**
 * Sends the message, and returns its answer. Until one has come, the same message keeps its request id, so that sending it
 * again writes nothing twice.
 */
export async function post(sheet, draft) {
  const {port, file, text, format, charset} = draft;
  const query = new URLSearchParams(draft.options);
  if (draft.key !== '') query.set('key', draft.key);
  if (port === 'save') query.set('readFromApi', draft.readFromApi);
  const type = port === 'save' && file ? file.type : FORMATS[format] + (file && charset !== 'UTF-8' ? `; charset=${charset}` : '');

  const message = JSON.stringify([port, `${query}`, format, text === '' && [file?.name, file?.size, file?.lastModified]]);
  if (draft.unanswered?.message !== message || draft.unanswered.text !== text) {
    draft.unanswered = {message, text, id: crypto.getRandomValues(new Uint32Array(4)).join('-')};
  }
  const send = accept => request(`caches/${sheet.name}/${port}?${query}`,
    {method: 'POST', body: file ?? text, headers: {'Content-Type': type, 'Idempotency-Key': draft.unanswered.id, Accept: accept}});

  // Records come back in their own format, and so would their faults. Enriching only looks, so it may be asked again.
  let answer = await send(port === 'enrich' ? '*/*' : FORMATS.JSON);
  if (!answer.ok && !answer.text.startsWith('[')) answer = await send(FORMATS.JSON);
  draft.unanswered = undefined;
  return answer;
}
