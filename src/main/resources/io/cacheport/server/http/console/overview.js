// How one cache stands: its size, hit rate and traffic, and its last clear on each server.

import {json, may, request} from './api.js';
import {chart} from './chart.js';
import {button, bytes, card, confirmed, count, fill, h, latestInto, notice, plural, table, time} from './dom.js';
import {historyOf, perSecond} from './live.js';
import {why} from './rows.js';

const percent = (hits, misses) => hits + misses > 0 ? 100 * hits / (hits + misses) : null;
const rate = (...counters) => (history, index) => perSecond(history, index, ...counters);

export function overview({sheet, user, signal}) {
  const charts = [
    {title: 'Size', lines: [
      {label: 'held', tone: 'accent', at: (history, index) => history[index].size},
      sheet.threshold && {label: 'threshold', tone: 'muted', limit: true, at: () => sheet.threshold.entries},
    ].filter(Boolean)},
    {title: 'Hit rate', unit: '%', top: 100, lines: [
      {label: 'lookups found', tone: 'accent', at: (...at) => percent(rate('hits')(...at), rate('misses')(...at))},
    ]},
    {title: 'Traffic per second', lines: [
      {label: 'lookups', tone: 'accent', at: rate('hits', 'misses')},
      {label: 'writes', tone: 'second', at: rate('adds', 'updates', 'deletes')},
      {label: 'rejected', tone: 'bad', at: rate('rejections')},
    ]},
  ].map(options => ({title: options.title, ...chart({...options, signal})}));
  const figures = h('dl', {class: 'figures'});
  const troubles = h('div', {class: 'troubles'});
  const servers = table('Servers', ['Server', 'Cleared at', 'Cause'], []);
  const outcome = h('div', {role: 'status'});
  const standing = h('div', {id: 'source', class: 'stack'});

  function draw() {
    const history = historyOf(sheet.name);
    charts.forEach(each => each.draw(history));
    fill(troubles, troublesOf(history.at(-1))).hidden = !troubles.hasChildNodes();
    fill(figures, figuresOf(history.at(-1)));
    fill(standing, standingOf(history.at(-1).source));
    fill(servers.querySelector('tbody'), history.at(-1).servers.map(({serverId, clearedAt, cause}) =>
      h('tr', {}, h('td', {class: 'value'}, serverId), h('td', {}, time(clearedAt)),
        h('td', {}, h('span', {class: 'badge'}, cause)))));
  }

  draw();
  addEventListener('polled', draw, {signal});
  return [
    troubles,
    figures,
    sheet.source && sourceCard(sheet, user, standing),
    h('div', {class: 'charts'}, charts.map(({title, element}) => card(title, null, element))),
    card('Last clear on each server', may(user, 'admin') && clearButton(sheet.name, outcome), outcome, servers),
  ];
}

function troublesOf({lostShards, unavailableShards}) {
  return [
    unavailableShards > 0 && notice(`Out of reach: ${plural(unavailableShards, 'shard')}. ` +
      'What they hold is left out here, and their messages wait until their servers are back.', 'bad'),
    lostShards > 0 && notice(`Lost with the servers that held them: ${plural(lostShards, 'shard')}. ` +
      'Entries from before that may be missing.', 'bad'),
  ];
}

function figuresOf(status) {
  const {size, threshold, hits, misses, adds, updates, deletes} = status;
  const hitRate = percent(hits, misses);
  return [
    [status.kind === 'table' ? 'Entries' : 'Documents', count(size),
      `${threshold ? `of ${count(threshold)} · ` : ''}${bytes(status.bytes)} · ${status.persist ? 'persistent' : 'in memory'}`],
    ['Hit rate', hitRate == null ? '–' : `${hitRate.toFixed(1)}%`, `of ${plural(hits + misses, 'lookup')}`],
    ['Writes', count(adds + updates + deletes), `${count(adds)} added · ${count(deletes)} deleted`],
    ['Evicted', count(status.evictions), 'by threshold or expiry'],
    ['Rejected', count(status.rejections), 'messages'],
    status.changesBehind > 0 && ['Changes behind', count(status.changesBehind), 'rows that no route has taken'],
  ].filter(Boolean).map(([term, figure, detail]) =>
    h('div', {}, h('dt', {}, term), h('dd', {class: 'figure'}, figure), h('dd', {class: 'muted'}, detail)));
}

function clearButton(name, outcome) {
  const show = latestInto(outcome);
  const clear = async () => await confirmed(`Clear ${name}?`, 'This empties the cache on every server, and can’t be undone.', 'Clear')
    && show(async () => notice(`Cleared ${count((await json(`caches/${name}`, {method: 'DELETE'})).cleared)}.`, 'good'));
  return button('Clear cache…', clear, {class: 'danger'});
}

function sourceCard(sheet, user, standing) {
  const outcome = h('div', {role: 'status'});
  const show = latestInto(outcome);
  const refresh = () => show(async () => {
    const {ok, text} = await request(`caches/${sheet.name}/refresh`, {method: 'POST'});
    const answer = JSON.parse(text);
    return ok
      ? notice(`Loaded: ${Object.entries(answer).map(([action, entries]) => `${count(entries)} ${action}`).join(', ')}.`, 'good')
      : answer.map(why);
  });
  return card('Source', may(user, 'write') && button('Refresh', refresh), standing, outcome);
}

const standingOf = source => source && [
  h('p', {}, source.loadedAt ? ['Last loaded ', time(source.loadedAt), '.'] : 'Not loaded yet.'),
  source.error && notice(`The last load failed, and changed nothing: ${source.error}`, 'bad'),
];
