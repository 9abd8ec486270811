// Adds, changes and deletes one entry for a person. Each write has a condition, so it never undoes a change that they have not seen.

import {json, newRequestId, request} from './api.js';
import {asMembers, differing, keyFieldsOf, rowsOf} from './values.js';

/** Whether a formula reads what is stored, so that working it out again would count something twice. */
export const hasTotals = sheet => sheet.fields.some(({compute = ''}) => /\b_(cacheValue|stored)\b/i.test(compute.replace(/'[^']*'/g, '')));

const dataFieldsOf = sheet => sheet.fields.filter(field => !field.key);

const stillAs = (sheet, stored) => `"$if":{${asMembers(dataFieldsOf(sheet), stored)}}`;

const deletion = (sheet, stored) => `{${[...asMembers(keyFieldsOf(sheet), stored), '"$delete":true', stillAs(sheet, stored)]}}`;

/**
 * Returns the message that stores an entry in the place of `stored`, or as a new one. A write that gives or unsets every computed
 * field is stored as it is, which is how totals are edited.
 */
function saving(sheet, stored, entry) {
  const computed = sheet.fields.filter(field => field.compute);
  const empty = computed.filter(({name}) => !(name in entry)).map(({name}) => name);
  const isAsTyped = hasTotals(sheet) && (Boolean(stored) || empty.length < computed.length);
  const members = [
    ...asMembers(sheet.fields.filter(field => !field.compute || isAsTyped), entry),
    ...isAsTyped && empty.length > 0 ? [`"$unset":${JSON.stringify(empty)}`] : [],
  ];
  const isInPlace = stored && differing(keyFieldsOf(sheet), stored, entry).length === 0;
  const write = `{${[...members, isInPlace ? stillAs(sheet, stored) : '"$if":"absent"']}}`;
  // A message is all or nothing, so a new key neither loses the entry nor doubles it.
  return stored && !isInPlace ? `[${deletion(sheet, stored)},${write}]` : write;
}

/** Returns the entry that a lookup of a key finds. With a limit, that counts as neither a hit nor a miss. */
async function lookUp(sheet, entry) {
  const query = new URLSearchParams([...keyFieldsOf(sheet).map(({name}) => [name, entry[name]]), ['$limit', 1]]);
  const {text} = await request(`caches/${sheet.name}/entries?${query}`);
  return rowsOf(sheet, text).find(row => row.action === 'found')?.entry;
}

/** Returns what has become of an entry, or nothing if it has gone. A range or a wildcard may answer for it then. */
async function nowOf(sheet, stored) {
  const found = await lookUp(sheet, stored);
  return found && differing(keyFieldsOf(sheet), found, stored).length === 0 ? found : undefined;
}

/**
 * Returns `save` and `remove`. Each resolves to an outcome, whose `kind` is one of these:
 *
 * - `done`, with the `entry`, and after a save with how many entries were `evicted` meanwhile;
 * - `full`, if a new entry would evict another and `mayEvict` is not given;
 * - `overtaken`, with `theirs`, unless they have deleted it;
 * - `taken`, with the entry that has the new key as `theirs`;
 * - `stale`, as its version is too low;
 * - `rejected`, with its `faults`.
 */
export function writerOf(sheet) {
  let unanswered;

  /** Until an answer has come, the same message keeps its id, so a second press of a key writes nothing twice. */
  async function put(body, stored, entry) {
    if (unanswered?.body !== body) unanswered = {body, id: newRequestId()};
    const headers = {'Content-Type': 'application/json', 'Idempotency-Key': unanswered.id};
    const {ok, text} = await request(`caches/${sheet.name}/put`, {method: 'POST', body, headers});
    const rows = rowsOf(sheet, text);
    const last = rows.at(-1);
    if (ok && last.action !== 'stale') return {kind: 'done', entry: last.entry};
    unanswered = undefined;
    if (ok) {
      const theirs = stored && await nowOf(sheet, stored);
      return stored && (!theirs || differing(sheet.fields, stored, theirs).length > 0) ? {kind: 'overtaken', theirs} : {kind: 'stale'};
    }
    const unmet = rows.find(fault => fault.code === 'conflict' && fault.field === '$if');
    if (!unmet) return {kind: 'rejected', faults: rows};
    return stored && unmet.index === 0
      ? {kind: 'overtaken', theirs: await nowOf(sheet, stored)}
      : {kind: 'taken', theirs: await lookUp(sheet, entry)};
  }

  /** One of several shards may be full before the table is, so the evictions are counted too. */
  async function save(stored, entry, {mayEvict}) {
    const status = () => json(`caches/${sheet.name}`);
    const before = sheet.threshold && await status();
    const body = saving(sheet, stored, entry);
    const isNew = !stored && unanswered?.body !== body; // a save that got no answer may be what has filled the table
    if (before && before.size >= before.threshold && isNew && !mayEvict) return {kind: 'full'};
    const outcome = await put(body, stored, entry);
    if (!before || outcome.kind !== 'done') return outcome;
    const after = await status().catch(() => before); // the entry is saved all the same
    return {...outcome, evicted: after.evictions - before.evictions};
  }

  return {
    save,
    remove: stored => put(deletion(sheet, stored), stored),
  };
}
