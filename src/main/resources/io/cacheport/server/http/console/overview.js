// How one cache stands: its size, hit rate and traffic, its source, and its last clear on each server.

import {json, may, request} from './api.js';
import {chart} from './chart.js';
import {button, card, confirmed, h, notice, table, time, update} from './dom.js';
import {latestInto} from './latest.js';
import {afterPoll, historyOf, perSecond, promptly} from './live.js';
import {noticeBoard} from './notices.js';
import {why} from './rows.js';
import {bytes, count, plural, tallyOf} from './words.js';

const percent = (hits, misses) => hits + misses > 0 ? 100 * hits / (hits + misses) : null;
const rate = (...counters) => (history, index) => perSecond(history, index, ...counters);

export function overview({sheet, user, signal}) {
  const charts = chartsOf(sheet).map(options => ({title: options.title, ...chart({...options, signal})}));
  const troubles = h('div', {class: 'stack troubles'});
  const figures = h('dl', {class: 'figures'});
  const lastLoad = h('div', {id: 'source', class: 'stack'});
  const servers = table('Servers', ['Server', 'Last cleared'], []);

  function draw() {
    const history = historyOf(sheet.name);
    const status = history.at(-1);
    charts.forEach(each => each.draw(history));
    update(troubles, troublesOf(status)).hidden = !troubles.hasChildNodes();
    update(figures, figuresOf(status, history.some(each => each.changesBehind > 0)));
    update(lastLoad, lastLoadOf(status.source));
    update(servers.querySelector('tbody'), status.servers.map(server => serverRow(server, status.lastCleared)));
  }

  draw();
  afterPoll(draw, {signal});
  return [
    troubles,
    figures,
    sheet.source && sourceCard(sheet, user, lastLoad, signal),
    h('div', {class: 'charts'}, charts.map(({title, element}) => card(title, null, element))),
    clearCard(sheet, user, servers),
  ];
}

const chartsOf = sheet => [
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
];

function troublesOf({sheet, lostShards, unavailableShards}) {
  return [
    sheet.error
      ? notice(`The cache goes on with the sheet that it had. ${sheet.error}`, 'bad')
      : sheet.differsFromFile && notice('The cluster has another sheet in force than this server’s file has.', 'warn'),
    unavailableShards > 0 && notice(`Out of reach: ${plural(unavailableShards, 'shard')}. ` +
      'What they hold is left out here, and their messages wait until their servers are back.', 'bad'),
    lostShards > 0 && notice(`Lost with the servers that held them: ${plural(lostShards, 'shard')}. ` +
      'Entries from before that may be missing.', 'bad'),
  ];
}

/** A route on changes is behind now and then, so its figure stays while it `wasBehind` in the minutes that are kept. */
function figuresOf(status, wasBehind) {
  const {size, threshold, hits, misses, adds, updates, deletes} = status;
  const hitRate = percent(hits, misses);
  return [
    [status.kind === 'table' ? 'Entries' : 'Documents', count(size),
      `${threshold ? `of ${count(threshold)} · ` : ''}${bytes(status.bytes)} · ${status.persist ? 'persistent' : 'in memory'}`],
    ['Hit rate', hitRate == null ? '–' : `${hitRate.toFixed(1)}%`, `of ${plural(hits + misses, 'lookup')}`],
    ['Writes', count(adds + updates + deletes), `${count(adds)} added · ${count(deletes)} deleted`],
    ['Evicted', count(status.evictions), 'by threshold or expiry'],
    ['Repeats', count(status.repeats), 'not applied again'],
    ['Rejected', count(status.rejections), 'messages'],
    wasBehind && ['Changes behind', count(status.changesBehind), 'rows not yet taken'],
  ].filter(Boolean).map(([term, figure, detail]) =>
    h('div', {}, h('dt', {}, term), h('dd', {class: 'figure'}, figure), h('dd', {class: 'muted'}, detail)));
}

function clearCard({name}, user, servers) {
  const board = noticeBoard();
  async function clear() {
    if (!await confirmed(`Clear ${name}?`, 'This empties the cache on every server, and can’t be undone.', 'Clear')) return;
    board.announce(async () => notice(`Cleared ${count((await json(`caches/${name}`, {method: 'DELETE'})).cleared)}.`, 'good'));
  }
  return card('Last clear on each server', may(user, 'admin') && button('Clear cache…', clear, {class: 'danger'}), servers, board.element);
}

/** A start clears neither a persistent table nor one that other servers hold. */
const serverRow = ({serverId, clearedAt, cause}, lastCleared) =>
  h('tr', {}, h('td', {class: 'value'}, serverId), h('td', {}, cause === 'requested'
    ? time(clearedAt)
    : [lastCleared && [time(lastCleared), '. '], h('span', {class: 'muted'}, 'Not since it started, on ', time(clearedAt))]));

const lastLoadIn = ({source}) => `${source?.loadedAt} ${source?.error}`;

/** The outcome of Refresh goes as soon as a later status tells of another load, so that the card never tells two stories. */
function sourceCard(sheet, user, lastLoad, signal) {
  const outcome = h('div', {role: 'status'});
  const show = latestInto(outcome);
  let told;
  const refresh = () => show(async isLatest => {
    told = undefined;
    try {
      return await load(sheet);
    } finally {
      const state = await promptly(`caches/${sheet.name}`).then(lastLoadIn, () => null);
      if (isLatest()) told = {state, at: performance.now()};
    }
  });
  afterPoll(() => {
    const status = historyOf(sheet.name).at(-1);
    if (status.asked > told?.at && lastLoadIn(status) !== told.state) show(async () => told = undefined);
  }, {signal});
  return card('Source', may(user, 'write') && button('Refresh', refresh), lastLoad, outcome);
}

async function load(sheet) {
  const {ok, text} = await request(`caches/${sheet.name}/refresh`, {method: 'POST'});
  const answer = JSON.parse(text);
  return ok ? notice(`Loaded: ${tallyOf(answer)}.`, 'good') : answer.map(why);
}

const lastLoadOf = source => source && [
  h('p', {}, source.loadedAt ? ['Last loaded ', time(source.loadedAt), '.'] : 'Not loaded yet.'),
  source.behind > 0 && h('p', {}, `${count(source.behind)} records of its topic are still to be read.`),
  source.skipped > 0 && h('p', {}, `Bad records that were skipped: ${count(source.skipped)}.`),
  source.error && notice(
    source.skipped > 0 || source.behind > 0 ? source.error : `The last load failed, and changed nothing: ${source.error}`, 'bad'),
];
