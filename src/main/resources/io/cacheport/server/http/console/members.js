// What the sheet form calls each member of a sheet, and where it shows it. The kind of its control and its choices come from the schema.
//
// A member is {path, label, hint}. It is shown if it has a value, or else if it `applies` to its sheet or field, which may only
// depend on members that are shown before it. `words` name its choices, and `suggests` gives values to pick from.

import {CHARSETS} from './formats.js';

const member = (path, label, hint, more) => ({path, label, hint, ...more});
const span = (path, label, hint, more) => member(path, label, hint, {isSpan: true, ...more});
const where = (applies, ...members) => members.map(each => ({applies, ...each}));

const isTable = sheet => sheet.kind !== 'documents';
const isTime = field => field.type === 'date' || field.type === 'timestamp';
const has = part => sheet => isTable(sheet) && (sheet[part]?.uri !== undefined || typeof sheet[part] === 'string');
const namesOf = isKey => sheet => (sheet.fields ?? []).filter(field => Boolean(field.key) === isKey).map(field => field.name);
const dataFields = {suggests: namesOf(false)};
const headers = {parts: ['Header', 'Value'], item: 'header'};
const HEADERS_HINT = 'Running values show as {{hidden}}. Apply keeps them, but a saved file needs them typed.';
const ENDPOINT_HINT = 'Apply can keep or drop it. To add or change one, save the file, and have it put on the server.';

export const HEAD = [
  member('name', 'Name', 'Letters, digits, - and _.'),
  member('kind', 'Holds', null, {words: {table: 'A table of entries', documents: 'Documents'}}),
  member('description', 'Description', null, {isLong: true}),
];

export const FIELDS = member('fields', 'Fields', null, {applies: isTable});

export const FIELD_LINE = [
  member('name', 'Name'),
  member('type', 'Type', null, {words: {
    string: 'Text', boolean: 'Yes or no', short: 'Small whole number', int: 'Whole number', long: 'Large whole number',
    float: 'Rough number (float)', double: 'Rough number (double)', decimal: 'Decimal number', date: 'Date',
    timestamp: 'Date and time', json: 'JSON', xml: 'XML', ip: 'IP address',
  }}),
  member('key', 'Key'),
];

export const FORMULA = member('compute', 'Formula', null,
  {isLong: true, isCode: true, placeholder: 'such as price * quantity', applies: field => !field.key});

export const FIELD_MORE = [
  member('from', 'Name in files', 'A column or path that also gives this field.'),
  member('format', 'Date format', 'Such as dd/MM/yyyy, or epoch-seconds.', {applies: isTime}),
  member('index', 'Search by it', null, {applies: field => !field.key, words: {false: 'No', true: 'Yes', unique: 'Yes, and no value twice'}}),
  member('match', 'A lookup finds', null, {applies: field => field.key, words: {
    '': 'The same value', floor: 'The nearest at or below', prefix: 'The longest prefix', network: 'The narrowest network', wildcard: 'The same value, or *',
  }}),
  ...where(field => field.match === 'floor',
    member('until', 'Range ends before', 'The field with the first value outside.', dataFields),
    member('through', 'Or range ends with', 'The field with the last value inside.', dataFields)),
  member('ignoreCase', 'Letter case', null, {applies: field => field.key && field.type === 'string',
    words: {false: 'Matters', true: 'Is ignored', simple: 'Is ignored, but SS is not ß'}}),
  member('truncate', 'Cut back to the', null, {applies: field => field.key && isTime(field), words: {'': 'Not at all'}}),
  member('ifEmpty', 'If left empty', 'The value that a row gets then.', {applies: field => field.key}),
  member('optional', 'Files may lack it', null, {applies: field => !field.key || field.ifEmpty !== undefined}),
  member('description', 'Description', null, {isLong: true}),
];

export const SECTIONS = [
  {title: 'Storage and size', members: [
    member('persist', 'Keep it over a restart', 'Otherwise it is only in memory, and starts empty.', {isWide: true}),
    member('threshold.entries', 'Threshold', 'The most entries that it holds.', {applies: isTable, placeholder: 'no limit'}),
    member('threshold.remove', 'When full, remove', null, {applies: sheet => sheet.threshold?.entries !== undefined, words: {
      'least-recently-added': 'The oldest entry', 'least-recently-updated': 'The longest unchanged',
      'least-recently-accessed': 'The longest unused', 'least-frequently-accessed': 'The least often used', all: 'All entries',
    }}),
  ]},
  {title: 'Expiry', members: [
    span('expire.afterWrite', 'After its last write'),
    span('expire.afterAccess', 'After its last use', null, {applies: isTable}),
    span('expire.afterAdd', 'After it was added'),
    member('expire.field', 'Or as a field says', 'A field with seconds, or a date and time.', {applies: isTable, ...dataFields}),
  ]},
  {title: 'Rules for writing', members: where(isTable,
    member('update', 'A field that a write leaves out', null, {words: {merge: 'Keeps its value', replace: 'Is emptied'}}),
    member('version.field', 'Version field', 'A write with no higher version changes nothing.', dataFields),
    span('version.rememberDeletes', 'Remember deletes for', 'An hour, if empty.', {applies: sheet => sheet.version?.field !== undefined}),
    member('checks', 'Checks', 'Each entry must keep these rules, such as stock >= 0.', {item: 'check', parts: ['Rule', 'Message if it is broken']}))},
  {title: 'Reading files', members: where(isTable,
    member('input.zone', 'Time zone', 'For times that name none.', {suggests: () => ['UTC', ...Intl.supportedValuesOf('timeZone')]}),
    member('input.otherFields', 'Other columns', null, {words: {'': 'Refuse likely typos', ignore: 'Ignore them all'}}),
    member('input.comment', 'Comment lines start with', null, {placeholder: 'such as #'}),
    member('input.nulls', 'Texts that mean no value', 'Such as N/A.', {item: 'text'}),
    member('input.columns', 'Columns of a file with no header', null, {item: 'column'}))},
  {title: 'Source of the whole table', members: [
    member('source.uri', 'Address', `Such as file:rates.csv. ${ENDPOINT_HINT}`, {applies: isTable, isWide: true}),
    ...where(has('source'),
      span('source.refresh', 'Load it again every'),
      member('source.format', 'Format', null, {words: {'': 'As its name says', json: 'JSON', xml: 'XML', csv: 'CSV', tsv: 'TSV'}}),
      member('source.charset', 'Charset', null, {placeholder: 'UTF-8', suggests: () => CHARSETS}),
      member('source.tab', 'Worksheet'),
      member('source.records', 'Path of its entries', null, {placeholder: 'such as /data'}),
      member('source.maxDeletes', 'Most that a load may delete', 'A number, or a share such as 10%.'),
      member('source.allowEmpty', 'An empty source empties the table', null, {isWide: true}),
      member('source.headers', 'HTTP headers', HEADERS_HINT, headers)),
  ]},
  {title: 'Loader for missing keys', members: [
    member('loader.uri', 'Address', `Such as https://host/rates/{currency}. ${ENDPOINT_HINT}`, {applies: isTable, isWide: true}),
    ...where(has('loader'),
      member('loader.records', 'Path of the entry', null, {placeholder: 'such as /data'}),
      member('loader.batch', 'Most keys in one call'),
      span('loader.timeout', 'A call may take', '30 seconds, if empty.'),
      span('loader.rememberMisses', 'Remember misses for'),
      span('loader.refreshAfter', 'Load an entry again after'),
      span('loader.staleIfError', 'If it fails, serve old entries for'),
      member('loader.headers', 'HTTP headers', HEADERS_HINT, headers)),
  ]},
  {title: 'In a cluster', members: where(isTable,
    member('scope', 'The servers', null, {words: {cluster: 'Share one table', replicated: 'Share it, each with a copy', node: 'Each have their own'}}),
    member('shards', 'Shards', 'How many parts it is spread over.', {placeholder: '1'}),
    member('shardBy', 'Key fields that choose the shard', null, {item: 'key field', suggests: namesOf(true)}))},
  {title: 'Stored entries, when the sheet changes', members: [
    member('migrate.rename', 'Fields with a new name', null, {applies: isTable, item: 'new name', parts: ['Stored as', 'Now called']}),
    member('migrate.drop', 'Fields whose values may go', null, {applies: isTable, item: 'field to drop'}),
    member('migrate.evict', 'A lower threshold or a shorter expiry may remove entries', null, {isWide: true}),
  ]},
  {title: 'For text editors', members: [member('$schema', 'Where the schema of sheets is', null, {isWide: true})]},
];
