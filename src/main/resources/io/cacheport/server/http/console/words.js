// Numbers as the console words them.

export const count = number => number.toLocaleString('en-US');

export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? '' : 's'}`;

export function bytes(number) {
  const power = Math.min(3, Math.floor(Math.log2(Math.max(number, 1)) / 10));
  return power === 0 ? `${number} B` : `${(number / 1024 ** power).toFixed(1)} ${'KMG'[power - 1]}iB`;
}

/** Words the counts of a table that has been replaced. */
export const tallyOf = counts =>
  `${count(counts.added)} added, ${count(counts.updated)} changed, ${count(counts.deleted)} deleted, ${count(counts.unchanged)} unchanged`;

/** Tells of the entries that a table has evicted during a write, if there are any. */
export const evictionWarning = (sheet, evicted) => evicted > 0 && `The table holds at most ${count(sheet.threshold.entries)}, ` +
  `and has meanwhile evicted ${count(evicted)} ${evicted === 1 ? 'entry' : 'entries'}. To keep more, raise the threshold in its property sheet.`;
