// Try it: sends a typed message, or a file, to a port, and shows the reply.

import {may} from './api.js';
import {button, card, carefulButton, confirmed, fill, form, h, input, labelled, select} from './dom.js';
import {download, filePicker, takingFiles} from './files.js';
import {CHARSETS} from './formats.js';
import {
  attach, choose, draftOf, formatsOf, isAsLastSent, isTable, LARGEST_TO_EDIT, portsOf, post, preview, putAway, settle, write,
} from './message.js';
import {confirmReplace} from './replace.js';
import {failure, PENDING, replyTo, showReply} from './reply.js';
import {bytes} from './words.js';

/** The drafts that are on their way, each with the promise of its `end`, and a way to `abort` it. */
const sendings = new Map();

export function send({sheet, user, signal}) {
  const draft = draftOf(user, sheet);
  const set = (name, value) => {
    choose(draft, name, value);
    drawSettings();
  };
  const bound = (name, event = 'oninput') => ({name, [event]: ({target}) => set(name, target.value)});

  const ports = portsOf(sheet).map(port => portChoice(port, may(user, port.role), name => set('port', name), sendFile));
  const format = select(formatsOf(sheet), draft.format, bound('format', 'onchange'));
  const key = input(bound('key'));
  const options = input({placeholder: isTable(sheet) ? 'records=/lines' : 'parseOnly=rows', ...bound('options')});
  const readFromApi = input({name: 'readFromApi', type: 'checkbox', onchange: () => set('readFromApi', readFromApi.checked)});
  const charset = select([...new Set([...CHARSETS, draft.charset])], draft.charset, {name: 'charset', onchange: () => {
    draft.charset = charset.value;
    reading = preview(draft).then(draw);
  }});
  const charsetField = labelled('Charset of this file', charset);
  const message = h('textarea', {
    rows: 8,
    wrap: 'off',
    spellcheck: 'false',
    onbeforeinput: () => wasAllSelected = message.selectionEnd - message.selectionStart === message.value.length,
    oninput: () => {
      write(draft, message.value, wasAllSelected);
      drawSettings();
    },
    onkeydown: ({key, ctrlKey, metaKey, repeat}) => key === 'Enter' && (ctrlKey || metaKey) && !repeat && message.form.requestSubmit(),
  });
  const editor = labelled('Body', message);
  const attached = h('p', {id: 'file', class: 'notice'});
  const submit = carefulButton('Send', null, {type: 'submit', class: 'solid'});
  const reply = h('div', {id: 'reply', class: 'stack', 'aria-live': 'polite'});
  let wasAllSelected;
  let reading;

  function drawSettings() {
    const {file, text} = draft;
    Object.entries({format, charset, key, options}).forEach(([name, control]) => control.value = draft[name]);
    readFromApi.checked = draft.readFromApi;
    ports.forEach(({control}) => control.checked = control.value === draft.port);
    editor.hidden = Boolean(file) && text === '';
    charsetField.hidden = !file || !isTable(sheet);
    // A document's file is saved with its own type.
    format.disabled = Boolean(file) && !isTable(sheet);
    attached.hidden = !fill(attached, aboutFile(draft, () => {
      putAway(draft);
      draw();
      message.focus();
    })).hasChildNodes();
  }

  function draw() {
    if (signal.aborted) return;
    message.value = draft.text ??= '';
    drawSettings();
    drawReply();
  }

  function drawReply(...above) {
    fill(reply, above, showReply(sheet, draft.reply, !editor.hidden && (line => selectLine(message, line))))
      .toggleAttribute('aria-busy', sendings.has(draft));
  }

  /** A key that is pressed twice may well find the first answer there already, so only a button of its own writes the same again. */
  async function sendUnlessApplied() {
    await reading;
    if (!draft.last?.hasWritten || !isAsLastSent(sheet, draft)) return sendDraft();
    drawReply(h('p', {class: 'notice warn toolbar'}, 'This message has been applied, so it was not sent again.',
      carefulButton('Apply it again', () => {
        submit.focus();
        sendDraft();
      }, {id: 'again'})));
    reply.firstChild.scrollIntoView({block: 'nearest'});
  }

  /** A message that is on its way may be sent again, as its request may hang. It keeps its id then. */
  async function sendDraft() {
    const {options: agreed, rejection} = await ask(sheet, draft, signal);
    if (rejection) draft.reply = rejection;
    if (draft.port === 'replace') draw(); // the preview lets the user choose a charset
    if (agreed === undefined) return;
    if (isAsLastSent(sheet, draft)) sendings.get(draft)?.abort();
    const sent = {...draft};
    const sending = new AbortController();
    draft.reply = PENDING;
    sendings.set(draft, sending);
    sending.end = post(sheet, draft, sending.signal, agreed)
      .then(async answer => ({isAnswered: true, isAccepted: answer.ok, outcome: await replyTo(sheet, sent, answer)}))
      .catch(error => ({outcome: failure(error)}))
      .then(({isAnswered, isAccepted, outcome}) => {
        if (sendings.get(draft) !== sending) return;
        sendings.delete(draft);
        draft.reply = outcome;
        if (isAnswered) settle(sheet, draft, {isAccepted, hasWritten: outcome.hasWritten});
      });
    drawReply();
    await sending.end;
    drawSettings();
    drawReply();
    reply.firstChild.scrollIntoView({block: 'nearest'});
  }

  async function sendFile(file, port) {
    await attach(sheet, draft, file, port && {port});
    draw();
    if (isTable(sheet)) sendDraft(); // a document would go under the key of the last one
  }

  draw();
  sendings.get(draft)?.end.then(() => drawReply());
  return h('div', {class: 'columns narrow-wide'},
    takingFiles(card('Message', null, form({class: 'stack'}, () => void sendUnlessApplied(),
      h('fieldset', {class: 'ports'}, h('legend', {}, 'Port'), ports),
      !isTable(sheet) && h('div', {class: 'controls'}, labelled('Key', key), h('label', {class: 'check'}, readFromApi, 'readFromApi')),
      attached, editor,
      h('div', {class: 'controls'}, labelled('Format', format), charsetField),
      labelled('Options', options),
      h('div', {class: 'controls'},
        submit, filePicker('Send a file…', sendFile),
        h('span', {class: 'muted hint'}, 'Or drop one here. This is the real cache.')))), sendFile),
    card('Reply', null, reply));
}

/** Says what the message is, if it is not just the typed text, and why the editor does not show it. */
function aboutFile({file, fileName, text, isMending, isAccepted}, putAway) {
  const closing = (label, ...words) => [h('span', {}, words), button('✕', putAway, {class: 'quiet', 'aria-label': label})];
  if (!file && fileName && text === '') return `Choose ${fileName} again: the page has been loaded anew.`;
  if (!file) return isMending && !isAccepted && closing('Stop mending', 'You are mending a rejected message, with its port and options.');
  const whyHidden = file.size > LARGEST_TO_EDIT ? `too large to edit here, where the most is ${bytes(LARGEST_TO_EDIT)}` : 'not text in the chosen charset';
  return closing('Remove the file', 'The message is the file ', h('strong', {}, file.name), ` (${bytes(file.size)}).`,
    text === '' && file.size > 0 && [` It is ${whyHidden}. `, isMending && !isAccepted
      ? [button('Download it', () => download(file.name, file), {class: 'link'}), ', mend it in another program, and drop it here.']
      : 'To change it, use another program, and choose it again.']);
}

function selectLine(textarea, number) {
  const lines = textarea.value.split('\n');
  const start = lines.slice(0, number - 1).reduce((length, line) => length + line.length + 1, 0);
  textarea.focus();
  textarea.setSelectionRange(start, start + (lines[number - 1]?.length ?? 0));
  textarea.scrollTop = textarea.scrollHeight * (number - 1) / lines.length - textarea.clientHeight / 2;
}

/** Asks before a message that takes entries away. Resolves as `confirmReplace` does, and so has `options` if the answer is yes. */
async function ask(sheet, draft, signal) {
  const {port, options, fileName = 'the message'} = draft;
  if (port === 'replace') return confirmReplace(sheet, draft, signal);
  const doomed = isTable(sheet) ? `Every entry that ${fileName} names` : 'Every document that the key names';
  return port !== 'delete' || await confirmed(`Delete from ${sheet.name}?`, `${doomed} is deleted.`, 'Delete') ? {options} : {};
}

function portChoice(port, allowed, pick, sendFile) {
  const radio = input({type: 'radio', name: 'port', value: port.name, disabled: !allowed, onchange: () => pick(port.name)});
  return takingFiles(
    h('label', {}, radio, h('strong', {}, port.name), h('small', {}, allowed ? port.does : `Takes the role ${port.role}`)),
    file => allowed && sendFile(file, port.name));
}
