// Try it: sends a typed message, or a file, to a port, and shows the reply.

import {may, NoAnswer} from './api.js';
import {button, bytes, card, CHARSETS, confirmed, filePicker, fill, form, h, input, labelled, select, takingFiles} from './dom.js';
import {attach, draftOf, FORMATS, portsOf, post, preview} from './message.js';
import {replyTo, showReply} from './reply.js';

/** The drafts that are on their way, each with the promise of its end. */
const sendings = new Map();

export function send({sheet, user, signal}) {
  const isTable = sheet.kind !== 'documents';
  const draft = draftOf(user, sheet);
  const bound = (name, event = 'oninput') => ({name, [event]: ({target}) => draft[name] = target.value});

  const ports = portsOf(sheet).map(port => portChoice(port, may(user, port.role), draft, sendFile));
  const format = select(Object.keys(FORMATS), draft.format, bound('format', 'onchange'));
  const charset = select([...new Set([...CHARSETS, draft.charset])], draft.charset, {name: 'charset', onchange: async () => {
    draft.charset = charset.value;
    if (draft.file) await preview(draft);
    draw();
  }});
  const message = h('textarea', {
    rows: 8,
    wrap: 'off',
    spellcheck: 'false',
    oninput: () => {
      Object.assign(draft, {text: message.value, file: undefined});
      drawFile();
    },
    onkeydown: event => event.key === 'Enter' && (event.ctrlKey || event.metaKey) && !event.repeat && message.form.requestSubmit(),
  });
  const editor = labelled('Body', message);
  const attached = h('p', {id: 'file', class: 'notice'});
  // The reply may well have come before the second click of a double one.
  const submit = h('button', {class: 'solid', onclick: event => event.detail > 1 && event.preventDefault()});
  const reply = h('div', {id: 'reply', class: 'stack', 'aria-live': 'polite'});

  function drawFile() {
    const {file} = draft;
    const isGone = !file && draft.fileName && draft.text === '';
    attached.hidden = !file && !isGone;
    editor.hidden = Boolean(file) && draft.text === '';
    fill(attached, isGone && `Choose ${draft.fileName} again: the page has been loaded anew.`, file && ['The message is the file ', h('strong', {}, file.name), ` (${bytes(file.size)}).`,
      button('✕', () => {
        Object.assign(draft, {file: undefined, fileName: undefined, text: ''});
        draw();
      }, {class: 'quiet', 'aria-label': 'Remove the file'})]);
  }

  function draw() {
    if (signal.aborted) return;
    message.value = draft.text ??= '';
    format.value = draft.format;
    ports.forEach(({control}) => control.checked = control.value === draft.port);
    drawFile();
    drawReply();
  }

  function drawReply() {
    const isSending = sendings.has(draft);
    fill(submit, isSending ? 'Sending…' : 'Send').ariaDisabled = isSending;
    fill(reply, showReply(sheet, draft.reply, !editor.hidden && goToLine)).toggleAttribute('aria-busy', isSending);
  }

  function goToLine(number) {
    const lines = message.value.split('\n');
    const start = lines.slice(0, number - 1).reduce((length, line) => length + line.length + 1, 0);
    message.focus();
    message.setSelectionRange(start, start + (lines[number - 1]?.length ?? 0));
    message.scrollTop = message.scrollHeight * (number - 1) / lines.length - message.clientHeight / 2;
  }

  async function sendDraft() {
    if (sendings.has(draft) || !await isMeant(sheet, draft)) return;
    const sent = {...draft};
    draft.reply = {failure: 'No answer has come yet. If none does, send it again: it counts once.', isPending: true};
    sendings.set(draft, post(sheet, draft)
      .then(answer => replyTo(sheet, sent, answer))
      .catch(error => ({failure: error.message + (error instanceof NoAnswer ? ' The message may have been applied. Send it again: it counts once.' : '')}))
      .then(outcome => {
        draft.reply = outcome;
        sendings.delete(draft);
      }));
    drawReply();
    await sendings.get(draft);
    drawReply();
    reply.firstChild.scrollIntoView({block: 'nearest'});
  }

  /** A file is rows to store unless its port has been named, and input would look up those that lack part of their key. */
  async function sendFile(file, port = draft.port === 'input' ? 'put' : draft.port) {
    if (sendings.has(draft)) return;
    draft.port = port;
    await attach(draft, file);
    draw();
    if (isTable) sendDraft(); // a document would go under the key of the last one
  }

  draw();
  sendings.get(draft)?.then(drawReply);
  return h('div', {class: 'columns narrow-wide'},
    takingFiles(card('Message', null, form({class: 'stack'}, sendDraft,
      h('fieldset', {class: 'ports'}, h('legend', {}, 'Port'), ports),
      !isTable && h('div', {class: 'controls'},
        labelled('Key', input({value: draft.key, ...bound('key')})),
        h('label', {class: 'check'},
          input({type: 'checkbox', checked: draft.readFromApi, onchange: ({target}) => draft.readFromApi = target.checked}), 'readFromApi')),
      attached, editor,
      h('div', {class: 'controls'},
        labelled('Format', format), isTable && labelled('Charset of a file', charset),
        labelled('Options', input({value: draft.options, placeholder: isTable ? 'records=/lines' : 'parseOnly=rows', ...bound('options')}))),
      h('div', {class: 'controls'},
        submit, filePicker('Send a file…', sendFile),
        h('span', {class: 'muted hint'}, 'Or drop one here. This is the real cache.')))), sendFile),
    card('Reply', null, reply));
}

function isMeant(sheet, {port, fileName}) {
  if (port === 'replace') {
    return confirmed(`Replace all of ${sheet.name}?`, `Every entry that the message lacks is deleted.`, 'Replace');
  }
  return port !== 'delete' || !fileName || !sheet.fields
    || confirmed(`Delete from ${sheet.name}?`, `The message is from ${fileName}. Every entry whose key it has is deleted.`, 'Delete');
}

function portChoice(port, allowed, draft, sendFile) {
  const radio = input({type: 'radio', name: 'port', value: port.name, disabled: !allowed, onchange: () => draft.port = port.name});
  return takingFiles(
    h('label', {}, radio, h('strong', {}, port.name), h('small', {}, allowed ? port.does : `Takes the role ${port.role}`)),
    file => allowed && sendFile(file, port.name));
}
