// What waits on a cache's error queue and among its dead letters: why, and what to do with it.

import {json, may, respond} from './api.js';
import {button, card, carefulButton, confirmed, goTo, h, labelled, notice, select, time} from './dom.js';
import {entryForm} from './entry.js';
import {download} from './files.js';
import {extensionFor, formatOf} from './formats.js';
import {kept} from './kept.js';
import {draftOf, portsOf, startMending} from './message.js';
import {noticeBoard} from './notices.js';
import {pager} from './pager.js';
import {plainText, why} from './rows.js';
import {entryWith} from './values.js';
import {count, plural} from './words.js';

/** So many of the newest errors are searched for a message that has come back. */
const NEWEST = 10;

export function errors({sheet, user, signal}) {
  if (!may(user, 'write')) {
    return card('Errors', null,
      h('p', {class: 'empty'}, 'The error queue holds other senders’ messages, so it takes the role write.'));
  }
  const path = `caches/${sheet.name}/errors`;
  const state = kept(user, sheet, 'errors', {order: 'oldest'});
  const board = noticeBoard();
  const show = board.announce;
  const newest = async () => (await json(`${path}?$order=newest&$limit=${NEWEST}`)).messages;
  /** The message that was retried last, and the time of the newest error before that. */
  let retried;

  function change(work) {
    retried = undefined; // or late news of an earlier retry would take the place of this outcome
    return show(() => work().finally(list.reload));
  }

  async function fileOf(message) {
    const {body} = await respond(`${path}/${message.id}`);
    const extension = extensionFor(formatOf(message.body, message.contentType));
    return new File([body], `${sheet.name}-${message.id}.${extension}`, {type: message.contentType ?? ''});
  }

  const save = message => show(async () => {
    const file = await fileOf(message);
    download(file.name, file);
  });

  const mend = message => show(async () => {
    await startMending(sheet, draftOf(user, sheet), await fileOf(message), message);
    goTo(sheet.name, 'try');
  });

  const retry = message => change(async () => {
    const [last = message] = await newest();
    await json(`${path}/${message.id}/retry`, {method: 'POST'});
    retried = {message, after: Date.parse(last.time)};
    return notice(`The message is back on the queue of ${message.port}. If it fails again, it returns to this list.`, 'good');
  });

  /** A message that fails again gets a new id and the last place, which may be on another page. */
  async function lookForReturn() {
    const sought = retried;
    const again = sought && (await newest().catch(() => [])).find(each => Date.parse(each.time) > sought.after && isCopy(each, sought.message));
    if (!again || retried !== sought) return;
    retried = undefined;
    added.clear();
    list.reload();
    board.say(`The message has failed again, and is now the newest in this list. ${again.reason}`, 'bad');
  }

  async function discard(target, question, consequence) {
    if (!await confirmed(question, consequence, 'Discard')) return;
    change(async () => notice(`Discarded ${count((await json(target, {method: 'DELETE'})).discarded)}.`, 'good'));
  }
  const discardOne = message => discard(`${path}/${message.id}`, 'Discard this message?', 'It can’t be brought back.');
  const discardAll = () => discard(path, `Discard all errors of ${sheet.name}?`, 'Its dead letters go too. They can’t be brought back.');

  /** The keys that have been added here, so that a message with several misses leads to each in turn. */
  const added = new Set();
  const stillMissed = message =>
    [...new Set(message.faults.filter(fault => fault.missed).map(fault => JSON.stringify(fault.missed)))].filter(key => !added.has(key));

  function addMissed(message) {
    const [key] = stillMissed(message);
    const goOn = async (news, tone) => {
      added.add(key);
      await list.reload();
      const left = stillMissed(message).length;
      board.say(`${news} ${left > 0 ? `The message lacks ${plural(left, 'more key')}.` : 'Now retry the message.'}`, tone);
      list.results.querySelector(`[data-row="${CSS.escape(message.id)}"] .solid`)?.focus();
    };
    entryForm(sheet, {given: entryWith(Object.entries(JSON.parse(key))), signal}, goOn);
  }

  function actionsOn(message) {
    const lacksEntry = stillMissed(message).length > 0;
    const isReady = !lacksEntry && message.faults.some(fault => fault.missed);
    // A dead letter may have been applied, and a mended copy would be applied again.
    const canMend = message.body != null && message.code && portsOf(sheet).some(port => port.name === message.port);
    const canRetry = message.port && (message.port !== 'clear' || may(user, 'admin'));
    const action = (words, act, isNext) => carefulButton(words, () => act(message), {class: isNext && 'solid'});
    return h('div', {class: 'actions'},
      lacksEntry && action('Add the missing entry', addMissed, true),
      action('Download', save),
      canMend && action('Mend in Try it', mend),
      canRetry && action('Retry', retry, isReady),
      may(user, 'admin') && action('Discard…', discardOne));
  }

  const list = pager(path, state, ({text}) => {
    const {queue, size, deadLetters, messages} = JSON.parse(text);
    lookForReturn();
    return {size: messages.length, total: size, content: messages.length === 0
      ? h('p', {class: 'empty'}, `Nothing waits on ${queue}. A rejection over HTTP goes to its caller only.`)
      : [
        h('p', {class: 'muted'},
          `${plural(size - deadLetters, 'message')} on `, h('code', {}, queue), `, and ${plural(deadLetters, 'dead letter')}.`),
        h('ol', {class: 'errors'}, messages.map(message => h('li', {'data-row': message.id}, describe(message), message.id && actionsOn(message)))),
      ]};
  });
  list.follow(signal);
  const order = select(['oldest', 'newest'], state.order, {name: 'order', onchange: () => {
    state.order = order.value;
    list.start([['$order', state.order]]);
  }});
  return card('Errors',
    h('div', {class: 'actions'},
      button('Refresh', list.reload), may(user, 'admin') && button('Discard all…', discardAll, {class: 'danger'})),
    h('div', {class: 'toolbar'}, labelled('First', order), list.buttons), list.results, board.element);
}

const isCopy = (one, other) => ['port', 'correlationId', 'body'].every(member => one[member] === other[member]);

const describe = message => [
  why({code: message.code ?? 'dead letter', reason: message.reason}),
  h('p', {class: 'muted'}, time(message.time),
    message.port && [' · to ', h('code', {}, message.port)],
    message.correlationId && [' · ', h('code', {}, message.correlationId)]),
  message.faults.length > 1 && h('details', {}, h('summary', {}, `All ${message.faults.length} faults`), message.faults.map(why)),
  message.body == null
    ? h('p', {class: 'muted'}, 'The body is neither text nor bytes.')
    : h('details', {}, h('summary', {}, 'Body'), plainText(message.body + (message.cut ? '…' : ''))),
];
