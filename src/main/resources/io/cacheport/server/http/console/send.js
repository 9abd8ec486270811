// Try it: sends a typed message, or a file, to a port, and shows the reply.

import {may} from './api.js';
import {button, card, carefulButton, confirmed, fill, form, h, input, labelled, select} from './dom.js';
import {filePicker, takingFiles} from './files.js';
import {CHARSETS} from './formats.js';
import {attach, draftOf, formatsOf, isTable, portsOf, post, preview} from './message.js';
import {failure, PENDING, replyTo, showReply} from './reply.js';
import {bytes} from './words.js';

/** The drafts that are on their way, each with the promise of its end. */
const sendings = new Map();

export function send({sheet, user, signal}) {
  const draft = draftOf(user, sheet);
  const bound = (name, event = 'oninput') => ({name, [event]: ({target}) => draft[name] = target.value});

  const ports = portsOf(sheet).map(port => portChoice(port, may(user, port.role), draft, sendFile));
  const format = select(formatsOf(sheet), draft.format, bound('format', 'onchange'));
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
      Object.assign(draft, {text: message.value, file: undefined, fileName: undefined});
      drawFile();
    },
    onkeydown: ({key, ctrlKey, metaKey, repeat}) => key === 'Enter' && (ctrlKey || metaKey) && !repeat && message.form.requestSubmit(),
  });
  const editor = labelled('Body', message);
  const attached = h('p', {id: 'file', class: 'notice'});
  const submit = carefulButton('Send', null, {type: 'submit', class: 'solid'});
  const reply = h('div', {id: 'reply', class: 'stack', 'aria-live': 'polite'});

  function drawFile() {
    const {file, fileName, text} = draft;
    editor.hidden = Boolean(file) && text === '';
    // A document's file is saved with its own type.
    format.disabled = Boolean(file) && !isTable(sheet);
    fill(attached, file
      ? [h('span', {}, 'The message is the file ', h('strong', {}, file.name), ` (${bytes(file.size)}).`),
        button('✕', removeFile, {class: 'quiet', 'aria-label': 'Remove the file'})]
      : fileName && text === '' ? `Choose ${fileName} again: the page has been loaded anew.` : null);
    attached.hidden = !attached.hasChildNodes();
  }

  function removeFile() {
    Object.assign(draft, {file: undefined, fileName: undefined, text: ''});
    draw();
  }

  function draw() {
    if (signal.aborted) return;
    message.value = draft.text ??= '';
    format.value = draft.format;
    charset.value = draft.charset;
    ports.forEach(({control}) => control.checked = control.value === draft.port);
    drawFile();
    drawReply();
  }

  function drawReply() {
    const isSending = sendings.has(draft);
    fill(submit, isSending ? 'Sending…' : 'Send').ariaDisabled = isSending;
    fill(reply, showReply(sheet, draft.reply, !editor.hidden && (line => selectLine(message, line)))).toggleAttribute('aria-busy', isSending);
  }

  async function sendDraft() {
    if (sendings.has(draft) || !await isMeant(sheet, draft)) return;
    const sent = {...draft};
    draft.reply = PENDING;
    sendings.set(draft, post(sheet, draft)
      .then(answer => replyTo(sheet, sent, answer))
      .catch(failure)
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
    await attach(sheet, draft, file);
    draw();
    if (isTable(sheet)) sendDraft(); // a document would go under the key of the last one
  }

  draw();
  sendings.get(draft)?.then(drawReply);
  return h('div', {class: 'columns narrow-wide'},
    takingFiles(card('Message', null, form({class: 'stack'}, sendDraft,
      h('fieldset', {class: 'ports'}, h('legend', {}, 'Port'), ports),
      !isTable(sheet) && h('div', {class: 'controls'},
        labelled('Key', input({value: draft.key, ...bound('key')})),
        h('label', {class: 'check'},
          input({type: 'checkbox', checked: draft.readFromApi, onchange: ({target}) => draft.readFromApi = target.checked}),
          'readFromApi')),
      attached, editor,
      h('div', {class: 'controls'}, labelled('Format', format), isTable(sheet) && labelled('Charset of a file', charset)),
      labelled('Options',
        input({value: draft.options, placeholder: isTable(sheet) ? 'records=/lines' : 'parseOnly=rows', ...bound('options')})),
      h('div', {class: 'controls'},
        submit, filePicker('Send a file…', sendFile),
        h('span', {class: 'muted hint'}, 'Or drop one here. This is the real cache.')))), sendFile),
    card('Reply', null, reply));
}

function selectLine(textarea, number) {
  const lines = textarea.value.split('\n');
  const start = lines.slice(0, number - 1).reduce((length, line) => length + line.length + 1, 0);
  textarea.focus();
  textarea.setSelectionRange(start, start + (lines[number - 1]?.length ?? 0));
  textarea.scrollTop = textarea.scrollHeight * (number - 1) / lines.length - textarea.clientHeight / 2;
}

/** Asks before a message that takes entries away. */
function isMeant(sheet, {port, fileName = 'the message'}) {
  if (port === 'replace') return confirmed(`Replace all of ${sheet.name}?`, `Every entry that ${fileName} lacks is deleted.`, 'Replace');
  if (port !== 'delete') return true;
  const doomed = isTable(sheet) ? `Every entry that ${fileName} names` : 'Every document that the key names';
  return confirmed(`Delete from ${sheet.name}?`, `${doomed} is deleted.`, 'Delete');
}

function portChoice(port, allowed, draft, sendFile) {
  const radio = input({type: 'radio', name: 'port', value: port.name, disabled: !allowed, onchange: () => draft.port = port.name});
  return takingFiles(
    h('label', {}, radio, h('strong', {}, port.name), h('small', {}, allowed ? port.does : `Takes the role ${port.role}`)),
    file => allowed && sendFile(file, port.name));
}
