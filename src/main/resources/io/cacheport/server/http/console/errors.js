// What waits on a cache's error queue, and why. Looking takes nothing off the queue.

import {json, may} from './api.js';
import {button, bytes, card, count, h, latestInto, plural, time} from './dom.js';
import {plainText} from './rows.js';

export function errors({sheet, user}) {
  if (!may(user, 'write')) {
    return card('Error queue', null,
      h('p', {class: 'empty'}, 'The error queue holds other senders’ messages, so it takes the role write.'));
  }
  const results = h('div');
  const show = latestInto(results);
  const load = () => show(async () => waiting(await json(`caches/${sheet.name}/errors`)));
  load();
  return card('Error queue', button('Refresh', load), results);
}

function waiting({queue, size, messages}) {
  if (messages.length === 0) {
    return h('p', {class: 'empty'}, `Nothing waits on ${queue}. A rejection over HTTP goes to its caller only.`);
  }
  return [
    h('p', {class: 'muted', role: 'status'}, `${plural(size, 'message')} on `, h('code', {}, queue),
      size > messages.length ? `; the oldest ${count(messages.length)} are shown.` : ', oldest first.'),
    h('ol', {class: 'errors'}, messages.map(message => h('li', {},
      h('p', {}, h('span', {class: 'badge rejected'}, message.code ?? 'failed'), ' ', message.reason),
      h('p', {class: 'muted'}, time(message.time),
        message.port && [' · to ', h('code', {}, message.port)],
        message.correlationId && [' · ', h('code', {}, message.correlationId)]),
      message.body == null
        ? h('p', {class: 'muted'}, `The body (${bytes(message.bytes)}) is too large to show, or is no text.`)
        : h('details', {}, h('summary', {}, 'Body'), plainText(message.body + (message.cut ? '…' : '')))))),
  ];
}
