// What waits on a cache's error queue and among its dead letters: why, and what to do with it.

import {json, may, respond} from './api.js';
import {button, bytes, card, confirmed, count, download, h, labelled, latestInto, notice, plural, select, time} from './dom.js';
import {kept} from './kept.js';
import {attach, draftOf, extensionOf, portsOf} from './message.js';
import {pager} from './pager.js';
import {plainText, why} from './rows.js';

export function errors({sheet, user}) {
  if (!may(user, 'write')) {
    return card('Errors', null,
      h('p', {class: 'empty'}, 'The error queue holds other senders’ messages, so it takes the role write.'));
  }
  const path = `caches/${sheet.name}/errors`;
  const state = kept(user, sheet, 'errors', {order: 'oldest'});
  const outcome = h('div', {role: 'status'});
  const show = latestInto(outcome);
  const change = work => show(() => work().then(words => notice(words, 'good')).finally(list.reload));
  const body = async message => new File([(await respond(`${path}/${message.id}`)).body],
    `${sheet.name}-${message.id}.${extensionOf(message)}`, {type: message.contentType ?? ''});

  const actions = {
    download: message => show(async () => {
      const file = await body(message);
      download(file.name, file);
    }),
    mend: message => show(async () => {
      const draft = draftOf(user, sheet);
      const {key = '', readFromApi, ...options} = message.options;
      await attach(draft, await body(message), message.contentType);
      Object.assign(draft, {port: message.port, key, readFromApi: readFromApi === 'true', options: `${new URLSearchParams(options)}`, reply: undefined});
      location.hash = `#${sheet.name}/try`;
    }),
    retry: message => change(async () => {
      await json(`${path}/${message.id}/retry`, {method: 'POST'});
      return `The message is back on the queue of ${message.port}. If it fails again, it returns to this list.`;
    }),
    discard: async message => await confirmed('Discard this message?', 'It can’t be brought back.', 'Discard') && change(async () => {
      await json(`${path}/${message.id}`, {method: 'DELETE'});
      return 'Discarded 1.';
    }),
  };
  const discardAll = async () => await confirmed(`Discard all errors of ${sheet.name}?`, 'Its dead letters go too. They can’t be brought back.', 'Discard')
    && change(async () => `Discarded ${count((await json(path, {method: 'DELETE'})).discarded)}.`);

  function item(message) {
    const act = (words, name) => button(words, ({detail}) => detail <= 1 && actions[name](message));
    const hasText = message.body != null;
    return h('li', {},
      why({code: message.code ?? 'dead letter', reason: message.reason}),
      h('p', {class: 'muted'}, time(message.time),
        message.port && [' · to ', h('code', {}, message.port)],
        message.correlationId && [' · ', h('code', {}, message.correlationId)]),
      message.faults.length > 1 && h('details', {}, h('summary', {}, `All ${message.faults.length} faults`), message.faults.map(why)),
      hasText
        ? h('details', {}, h('summary', {}, 'Body'), plainText(message.body + (message.cut ? '…' : '')))
        : h('p', {class: 'muted'}, `The body (${bytes(message.bytes)}) is no text.`),
      message.id && h('div', {class: 'actions'},
        act('Download', 'download'),
        // A dead letter may have been applied, and a mended copy would be applied again.
        hasText && message.code && portsOf(sheet).some(port => port.name === message.port) && act('Mend in Try it', 'mend'),
        message.port && (message.port !== 'clear' || may(user, 'admin')) && act('Retry', 'retry'),
        may(user, 'admin') && act('Discard…', 'discard')));
  }

  const list = pager(path, state, ({text}) => {
    const {queue, size, deadLetters, messages} = JSON.parse(text);
    return {size: messages.length, content: messages.length === 0
      ? h('p', {class: 'empty'}, `Nothing waits on ${queue}. A rejection over HTTP goes to its caller only.`)
      : [h('p', {class: 'muted total'}, `${plural(size - deadLetters, 'message')} on `, h('code', {}, queue), `, and ${plural(deadLetters, 'dead letter')}.`),
        h('ol', {class: 'errors'}, messages.map(item))]};
  });
  const order = select(['oldest', 'newest'], state.order, {name: 'order', onchange: () => list.start([['$order', state.order = order.value]])});
  return card('Errors',
    h('div', {class: 'actions'}, button('Refresh', list.reload), may(user, 'admin') && button('Discard all…', discardAll, {class: 'danger'})),
    h('div', {class: 'toolbar'}, labelled('First', order), list.buttons), outcome, list.results);
}
