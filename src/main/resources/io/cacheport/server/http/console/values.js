// Entries as the text of each value, just as the table holds it.
//
// JSON.parse would round long numbers, and put the members of a json value in another order. Such an entry would neither equal
// the stored one in a condition, nor be written back as it was.

const STRING = /"[^"\\]*(?:\\.[^"\\]*)*"/;
const MARKS = new RegExp(`${STRING.source}|[[\\]{},]`, 'g');

/** Returns the text of each item of a JSON list, or of each member of an object. */
function partsOf(json) {
  const parts = [];
  let [depth, start] = [0, 0];
  for (const {0: mark, index} of json.matchAll(MARKS)) {
    if (depth === 1 && ',]}'.includes(mark)) parts.push(json.slice(start, index).trim());
    depth += '[{'.includes(mark) - ']}'.includes(mark);
    if (depth === 1 && '[{,'.includes(mark)) start = index + 1;
  }
  return parts.filter(Boolean);
}

/** Returns the JSON text of each member of an object, by its name. */
export const membersOf = json => new Map(partsOf(json).map(part => {
  const [name] = part.match(STRING);
  return [JSON.parse(name), part.slice(part.indexOf(':', name.length) + 1).trim()];
}));

/** Returns an entry with these [name, text] pairs. It has no prototype, as a field may be called `constructor`. */
export const entryWith = pairs => Object.setPrototypeOf(Object.fromEntries(pairs.filter(([, text]) => text != null)), null);

function entryOf(sheet, json) {
  const members = membersOf(json);
  return entryWith(sheet.fields.map(({name, type}) => {
    const value = members.get(name);
    return [name, type !== 'json' && value?.startsWith('"') ? JSON.parse(value) : value];
  }));
}

/** Reads a JSON list of rows, of which the members `entry`, `before` and `key` are entries. */
export const rowsOf = (sheet, json) => partsOf(json).map(row => Object.fromEntries([...membersOf(row)].map(
  ([name, value]) => [name, ['entry', 'before', 'key'].includes(name) ? entryOf(sheet, value) : JSON.parse(value)])));

/** Returns some fields of an entry as JSON members. The server reads a number in quotes digit for digit. */
export const asMembers = (fields, entry) => fields.map(({name, type}) =>
  `${JSON.stringify(name)}:${type === 'json' ? entry[name] ?? 'null' : JSON.stringify(entry[name] ?? null)}`);

export const keyFieldsOf = sheet => sheet.fields.filter(field => field.key);

export const differing = (fields, one, other) => fields.filter(({name}) => one[name] !== other[name]);

/** Returns an entry's key as people say it. */
export const keyOf = (sheet, entry) => keyFieldsOf(sheet).map(({name}) => entry[name]).join(' · ');
