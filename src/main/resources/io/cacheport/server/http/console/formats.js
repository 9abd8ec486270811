// The formats and charsets of a message, and how they are told.

/** Each format's content type, what other types name it, and its extensions, the usual one first. */
export const FORMATS = {
  JSON: {type: 'application/json', namedBy: /json/i, extensions: ['json', 'jsonl', 'ndjson']},
  CSV: {type: 'text/csv', namedBy: /csv/i, extensions: ['csv']},
  TSV: {type: 'text/tab-separated-values', namedBy: /tab-separated/i, extensions: ['tsv', 'tab']},
  XML: {type: 'application/xml', namedBy: /[/+]xml/i, extensions: ['xml']},
  Text: {type: 'text/plain', extensions: ['txt']},
};

export const CHARSETS = [
  'UTF-8', 'windows-1252', 'windows-1250', 'windows-1251', 'ISO-8859-15', 'UTF-16LE', 'Shift_JIS', 'GBK', 'EUC-KR',
];

const BYTE_ORDER_MARKS = {'UTF-8': [0xef, 0xbb, 0xbf], 'UTF-16LE': [0xff, 0xfe], 'UTF-16BE': [0xfe, 0xff]};

export const isTabular = format => format === 'CSV' || format === 'TSV';

/** Returns the format in which the server would read a text that has this content type or file name, or else 'Text'. */
export function formatOf(text, contentType, fileName) {
  const formats = Object.keys(FORMATS);
  const named = formats.find(format => FORMATS[format].namedBy?.test(contentType ?? ''))
    ?? formats.find(format => FORMATS[format].extensions.includes(extensionIn(fileName)));
  // A table's first column may be called [id] or <DATE>, so there the first character is not enough.
  const [json, xml] = isTabular(named) ? [/^\s*(\[?\s*\{\s*["}]|\[\s*])/, /^\s*<(\?xml|Cache\b)/] : [/^\s*[[{]/, /^\s*</];
  return json.test(text ?? '') ? 'JSON' : xml.test(text ?? '') ? 'XML' : named ?? 'Text';
}

const extensionIn = fileName => fileName?.match(/\.([^.]+)$/)?.[1].toLowerCase();

/** Returns the extension for a file in a format: that of the file which it was made from, if that fits. */
export function extensionFor(format, original) {
  const {extensions} = FORMATS[format];
  return extensions.find(extension => extension === extensionIn(original)) ?? extensions[0];
}

export function charsetOf(contentType) {
  const named = contentType.match(/charset="?([\w-]+)/i)?.[1] ?? 'UTF-8';
  return CHARSETS.find(charset => charset.toLowerCase() === named.toLowerCase()) ?? named;
}

/** Returns the charset that a blob's byte-order mark names, if it has one. */
export async function markOf(blob) {
  const start = new Uint8Array(await blob.slice(0, 3).arrayBuffer());
  return Object.keys(BYTE_ORDER_MARKS).find(charset => BYTE_ORDER_MARKS[charset].every((byte, at) => start[at] === byte));
}

/** Returns a text behind the byte-order mark of a charset, as a part of a blob. */
export function marked(text, charset) {
  const whole = `\ufeff${text}`;
  if (charset === 'UTF-8') return whole;
  const units = new DataView(new ArrayBuffer(2 * whole.length));
  for (let at = 0; at < whole.length; at++) units.setUint16(2 * at, whole.charCodeAt(at), charset === 'UTF-16LE');
  return units;
}

/**
 * Returns the text of a blob, or of its first so many bytes; or null if it is no text in the charset. As on the server, a
 * byte-order mark comes before the charset.
 */
export async function textOf(blob, charset, most = blob.size) {
  try {
    const content = new Uint8Array(await blob.slice(0, most).arrayBuffer());
    const text = new TextDecoder(await markOf(blob) ?? charset, {fatal: true}).decode(content, {stream: most < blob.size});
    return text.includes('\0') ? null : text;
  } catch {
    return null;
  }
}
