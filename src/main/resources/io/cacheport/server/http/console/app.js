// The frame of the console: the list of caches, the tabs, and the view that the address names, as #CACHE/VIEW.

import {json, may} from './api.js';
import {fill, h, ignoreHeldEnter, notice, update} from './dom.js';
import {entries} from './entries.js';
import {errors} from './errors.js';
import {ignoreStrayFiles} from './files.js';
import {latestInto} from './latest.js';
import {poll, promptly} from './live.js';
import {missing} from './missing.js';
import {overview} from './overview.js';
import {send} from './send.js';
import {sheetForm} from './sheet.js';
import {count} from './words.js';

// A view takes {sheet, user, signal}, and returns its content. The signal tells it when it is left.
// The user's role is the one for that cache. A view with a role has a tab only for those who have it.
const VIEWS = [
  {id: 'overview', title: 'Overview', draw: overview},
  {id: 'entries', title: 'Entries', draw: entries},
  {id: 'missing', title: 'Missing keys', draw: missing, role: 'write', isForTables: true},
  {id: 'try', title: 'Try it', draw: send},
  {id: 'errors', title: 'Errors', draw: errors, role: 'write'},
  {id: 'sheet', title: 'Property sheet', draw: sheetForm},
];

/** In place of a cache's name, which can't have a plus. */
const NEW = '+new';

const part = id => document.getElementById(id);
const showView = latestInto(part('view'), {retries: true});
const tabs = VIEWS.map(view => h('a', {}, view.title));
let links = new Map();
let login;
let leaving = new AbortController();
/** The sheet that the view was drawn with. */
let shown = null;

/** Returns the cache and the view that the address names, and the views that such a cache has. */
function place() {
  const [asked, viewId] = location.hash.slice(1).split('/');
  const name = asked || ([...links.keys()][0] ?? '');
  const views = VIEWS.filter(each => !each.isForTables || links.get(name)?.isTable);
  return {name, views, view: views.find(each => each.id === viewId) ?? VIEWS[0]};
}

function pointLinks({name, view}) {
  links.forEach((link, cache) => point(link.element, `#${cache}/${view.id}`, cache === name));
}

function route() {
  const {name, views, view} = place();
  const user = {name: login.name, role: new Map(Object.entries(login.caches ?? {})).get(name) ?? login.role};
  leaving.abort();
  const {signal} = leaving = new AbortController();

  document.title = name === NEW ? 'New cache · Cacheport' : `${name} · ${view.title} · Cacheport`;
  fill(part('title'), name === NEW ? 'New cache' : name);
  point(part('new-cache'), `#${NEW}`, name === NEW);
  part('new-cache').hidden = !may(login, 'admin');
  pointLinks({name, view});
  VIEWS.forEach((each, i) => {
    point(tabs[i], `#${name}/${each.id}`, each === view);
    tabs[i].hidden = !views.includes(each) || !may(user, each.role ?? 'read');
  });
  fill(part('user'), user.name ? [user.name, h('span', {class: 'badge'}, user.role)] : 'No login: this machine only');
  links.get(name)?.element.scrollIntoView({block: 'nearest', inline: 'nearest'});
  part('tabs').hidden = !links.has(name);
  fill(part('description'));
  fill(part('view'));
  shown = null;
  showView(async (isLatest, asking) => {
    if (name === NEW) return sheetForm({user});
    if (links.size === 0) return notice('This server has no cache.', 'bad');
    if (!links.has(name)) return notice(`This server has no cache “${name}”. Choose one from the list.`, 'bad');
    const {since} = links.get(name);
    const sheet = await json(`caches/${name}/sheet`, {signal: asking});
    if (!isLatest()) return null;
    shown = {name, since, text: JSON.stringify(sheet)};
    fill(part('description'), sheet.description);
    return view.draw({sheet, user, signal});
  });
}

function point(link, href, isCurrent) {
  link.href = href;
  link.ariaCurrent = isCurrent ? 'page' : null;
}

function cacheLink(name) {
  const size = h('span', {class: 'size'});
  const gauge = h('progress', {'aria-hidden': 'true'});
  return {size, gauge, element: h('a', {}, h('span', {class: 'name'}, name), size, gauge)};
}

/** All that the list of caches decides about the view. */
function standing() {
  const {name} = place();
  return name === NEW ? NEW : `${name} ${links.get(name)?.isTable} ${links.size > 0}`;
}

/**
 * The links are kept while the caches stay the same, so that one that has the focus keeps it. The view is kept while its own
 * cache stays, as drawing it again would close a form that is being filled in.
 */
function showCaches(caches) {
  const before = standing();
  const areOthers = caches.map(cache => cache.name).join() !== [...links.keys()].join();
  if (areOthers) {
    links = new Map(caches.map(cache => [cache.name, cacheLink(cache.name)]));
    fill(part('caches'), [...links.values()].map(link => h('li', {}, link.element)));
  }
  for (const {name, kind, size, threshold, sheet, lostShards, unavailableShards} of caches) {
    const link = links.get(name);
    const mark = unavailableShards > 0 ? 'unavailable' : lostShards > 0 ? 'lost' : sheet.error && 'sheet';
    Object.assign(link, {since: sheet.inForceSince, isTable: kind === 'table'});
    update(link.size, mark && [h('span', {class: 'badge bad'}, mark), ' '], count(size));
    Object.assign(link.gauge, {hidden: !threshold, max: threshold ?? 1, value: size});
  }
  if (standing() !== before || !part('user').hasChildNodes()) route();
  else if (areOthers) pointLinks(place());
}

/** Draws the view again if its sheet has changed. A restart gives a new time too, and must leave the view alone. */
async function followSheet() {
  const drawn = shown;
  const since = links.get(drawn?.name)?.since;
  if (!drawn || since === drawn.since) return;
  const text = JSON.stringify(await promptly(`caches/${drawn.name}/sheet`));
  drawn.since = since;
  if (shown === drawn && text !== drawn.text) route();
}

async function refresh() {
  try {
    if (!JSON.rawJSON) throw new Error('This browser is too old to show numbers exactly. Please update it.');
    login ??= await promptly('user');
    if (!document.hidden || links.size === 0) {
      showCaches(await poll());
      await followSheet();
      part('trouble').hidden = true;
    }
  } catch (error) {
    update(part('trouble'), error.message).hidden = false;
  }
  setTimeout(refresh, 1000);
}

fill(part('tabs'), tabs);
addEventListener('hashchange', () => part('user').hasChildNodes() && route());
ignoreStrayFiles();
ignoreHeldEnter();
refresh();
