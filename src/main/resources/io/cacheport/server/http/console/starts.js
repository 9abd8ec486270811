// The files that a draft of a sheet can start from: a saved sheet, or a table that one is inferred from.

import {json, request} from './api.js';
import {fits} from './controls.js';
import {requireUnchanged} from './files.js';
import {textOf} from './formats.js';
import {sheetOf} from './sheetfile.js';

const LARGEST_SHEET = 256 << 10;
const LARGEST_SAMPLE = 8 << 20;
const LINE_FEED = 10;

/** Returns the faults of a sheet's text, each starting with its place in the sheet. */
export const faultsOf = async (text, signal) =>
  (await json('sheets/check', {method: 'POST', body: text, signal})).faults.map(fault => fault.replace(/^sheet[:\d]*: /, ''));

/** Tells a sheet from a table in JSON, also if it is faulty. */
export async function isSheet(file) {
  const text = file.size <= LARGEST_SHEET && await textOf(file, 'UTF-8') || '';
  return /^(\s|\/\/.*\n|\/\*[^*]*\*+([^/*][^*]*\*+)*\/)*\{/.test(text.replaceAll('\r', '')) && /"name"\s*:/.test(text)
    && /"fields"\s*:\s*\[[^]*"type"\s*:|"kind"\s*:\s*"documents"/.test(text);
}

/** A sheet with faults is opened too, to be mended, unless the form could not show all of it. */
export async function opened(file, schema) {
  await requireUnchanged(file);
  const text = file.size <= LARGEST_SHEET ? await textOf(file, 'UTF-8') : null;
  if (text === null) throw new Error(`${file.name} is not a property sheet, which is JSON in UTF-8, of under 256 KiB.`);
  try {
    const sheet = sheetOf(text);
    if (fits(sheet, schema)) return sheet;
  } catch {
    // The server has better words for it.
  }
  const {faults} = await json('sheets/check', {method: 'POST', body: text});
  throw new Error(`${file.name} can’t be opened. Mend it in a text editor. ${faults.join(' ').replace(/\bsheet:(\d+):\d+/g, 'Line $1')}`);
}

/** Returns the `sheet` of a table, and the `options` with which its rows load. */
export async function inferred({file, charset, tab}) {
  await requireUnchanged(file);
  const options = tab ? {tab} : {};
  const {text, headers} = await request(`sheets/infer?${new URLSearchParams({file: file.name, ...options})}`, {
    method: 'POST',
    body: await sampleOf(file),
    headers: {'Content-Type': charset === 'UTF-8' ? 'text/plain' : `text/plain; charset=${charset}`},
  }).catch(error => {
    error.message = error.message.replace(/; name its charset.*/, '. Choose its charset.');
    throw error;
  });
  const records = headers.get('Cacheport-Records');
  return {sheet: JSON.parse(text), options: records ? {...options, records: decodeURIComponent(records)} : options};
}

export const isSampled = file => file.size > LARGEST_SAMPLE && /\.(csv|tsv|tab|txt|jsonl|ndjson)$/i.test(file.name);

/** Of a large table that has a row on each line, the first lines will do. */
async function sampleOf(file) {
  if (!isSampled(file)) return file;
  const start = new Uint8Array(await file.slice(0, LARGEST_SAMPLE - 1).arrayBuffer());
  const end = start.lastIndexOf(LINE_FEED) + 1;
  return file.slice(0, start[end] === 0 && end % 2 === 1 ? end + 1 : end); // in UTF-16 a line feed has two bytes
}
