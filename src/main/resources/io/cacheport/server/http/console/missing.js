// The keys that lookups have missed and that the table still lacks, each a click away from being an entry.

import {may, request} from './api.js';
import {button, card, h, table, time} from './dom.js';
import {entryForm} from './entry.js';
import {latestInto} from './latest.js';
import {noticeBoard} from './notices.js';
import {heading, valueCell} from './rows.js';
import {keyFieldsOf, keyOf, rowsOf} from './values.js';
import {count} from './words.js';

export function missing({sheet, user, signal}) {
  if (!may(user, 'write')) {
    return card('Missing keys', null, h('p', {class: 'empty'}, 'This list shows what others have looked for, so it takes the role write.'));
  }
  const keyFields = keyFieldsOf(sheet);
  const board = noticeBoard();
  const results = h('div');
  const show = latestInto(results, {retries: true});

  const add = key => entryForm(sheet, {given: key, signal}, (news, tone) => {
    board.say(news, tone);
    reload();
  });

  const row = ({key, count: times, last}) => h('tr', {'data-row': keyOf(sheet, key)},
    keyFields.map(field => valueCell(key, field)),
    h('td', {class: 'number'}, count(times)),
    h('td', {}, time(last)),
    h('td', {class: 'tools'}, button('Add entry', () => add(key), {class: 'quiet', 'aria-label': `Add entry ${keyOf(sheet, key)}`})));

  const reload = () => show(async (isLatest, asking) => {
    const missed = rowsOf(sheet, (await request(`caches/${sheet.name}/misses`, {signal: asking})).text);
    return missed.length === 0
      ? h('p', {class: 'empty'}, 'No key is missing: this server has found all that it was asked for, or it has been added since.')
      : table('Missing keys',
        [...keyFields.map(heading), h('th', {class: 'number'}, 'Times missed'), 'Last missed', h('td', {class: 'tools'})], missed.map(row));
  });

  reload();
  return card('Missing keys', button('Refresh', reload),
    h('p', {class: 'muted'}, 'The keys that lookups on this server have missed most often, and that the table still lacks.'),
    results, board.element);
}
