// Try it: sends a typed message, or a file, to a port, and shows the reply.

import {exactly, may, request} from './api.js';
import {button, card, count, form, h, input, labelled, latestInto, notice, plural, select} from './dom.js';
import {faultTable, plainText, rowTable} from './rows.js';
import {sample} from './sample.js';

const PORTS = {
  table: [
    {name: 'input', does: 'Write or look up', role: 'write'},
    {name: 'put', does: 'Always write', role: 'write'},
    {name: 'lookup', does: 'Look up only', role: 'read'},
    {name: 'enrich', does: 'Fill in cached data', role: 'write'},
    {name: 'delete', does: 'Delete by key', role: 'write'},
  ],
  documents: [
    {name: 'save', does: 'Keep under a key', role: 'write'},
    {name: 'read', does: 'Read by key', role: 'read'},
    {name: 'delete', does: 'Delete by key', role: 'write'},
  ],
};
const FORMATS = {JSON: 'application/json', CSV: 'text/csv', TSV: 'text/tab-separated-values', XML: 'application/xml'};
const MOST_ROWS = 500;
const LARGEST_TO_EDIT = 1 << 20;

/** What was typed for each cache, kept while other views are looked at. */
const drafts = new Map();

export function send({sheet, user}) {
  const isTable = sheet.kind !== 'documents';
  const ports = PORTS[sheet.kind ?? 'table'];
  const draft = drafts.get(sheet.name)
    ?? {port: ports.find(port => may(user, port.role)).name, format: 'JSON', text: sample(sheet)};
  drafts.set(sheet.name, draft);

  const format = select(Object.keys(FORMATS), draft.format, {onchange: () => draft.format = format.value});
  const message = h('textarea', {
    rows: 10,
    wrap: 'off',
    spellcheck: 'false',
    oninput: () => draft.text = message.value,
    onkeydown: event => event.key === 'Enter' && (event.ctrlKey || event.metaKey) && message.form.requestSubmit(),
  }, draft.text);
  const key = input();
  const readFromApi = input({type: 'checkbox'});
  const picker = input({type: 'file', hidden: true, onchange: () => {
    sendFile(picker.files[0]);
    picker.value = '';
  }});
  const reply = h('div', {id: 'reply', 'aria-live': 'polite'}, h('p', {class: 'empty'}, 'Nothing sent yet.'));
  const showReply = latestInto(reply);
  const show = work => showReply(work).then(() => reply.firstChild.scrollIntoView({block: 'nearest'}));

  async function post(port, body, type, text) {
    const query = new URLSearchParams(key.value === '' ? {} : {key: key.value});
    if (port === 'save') query.set('readFromApi', readFromApi.checked);
    const answer = await request(`caches/${sheet.name}/${port}?${query}`,
      {method: 'POST', body, headers: {'Content-Type': type, Accept: FORMATS.JSON}});
    if (!answer.ok) {
      const faults = JSON.parse(answer.text);
      return [notice(`Rejected, with ${plural(faults.length, 'fault')}.`, 'bad'), faultTable(sheet, faults, entriesIn(text))];
    }
    return isTable && port !== 'enrich' ? rowsOf(sheet, exactly(answer.text)) : plainText(answer.text);
  }

  /** The file goes as its bytes. A small one in UTF-8 also goes into the editor, to be mended and sent again. */
  function sendFile(file) {
    const {port} = draft;
    const extension = file.name.split('.').at(-1).toUpperCase();
    const known = Object.hasOwn(FORMATS, extension) ? extension : null;
    show(async () => {
      const text = file.size > LARGEST_TO_EDIT ? '' : await utf8(file);
      if (text !== '') {
        message.value = draft.text = text;
        format.value = draft.format = known ?? 'JSON';
      }
      return post(port, file, FORMATS[known] ?? (isTable ? '' : file.type), text);
    });
  }

  const sendTyped = () => show(() => post(draft.port, message.value, FORMATS[format.value], message.value));
  return h('div', {class: 'columns narrow-wide'},
    card('Message', null, form({class: 'stack'}, sendTyped,
      h('fieldset', {class: 'ports'}, h('legend', {}, 'Port'),
        ports.map(port => portChoice(port, may(user, port.role), draft, sendFile))),
      !isTable && h('div', {class: 'controls'},
        labelled('Key', key), h('label', {class: 'check'}, readFromApi, 'readFromApi')),
      labelled('Body', message),
      h('div', {class: 'controls'},
        labelled('Format', format),
        h('button', {class: 'solid'}, 'Send'),
        button('Send a file…', () => picker.click()), picker,
        h('span', {class: 'muted hint'}, 'Or drop a file on a port. This is the real cache.')))),
    card('Reply', null, reply));
}

function portChoice(port, allowed, draft, sendFile) {
  const radio = input({
    type: 'radio', name: 'port', value: port.name, checked: port.name === draft.port, disabled: !allowed,
    onchange: () => draft.port = port.name,
  });
  const label = h('label', {
    ondragover: () => label.classList.toggle('over', allowed),
    ondragleave: () => label.classList.remove('over'),
    ondrop: ({dataTransfer: {files}}) => {
      label.classList.remove('over');
      if (allowed && files.length > 0) {
        radio.click();
        if (files.length === 1) sendFile(files[0]);
        else alert('Drop one file at a time: each is one message.');
      }
    },
  }, radio, h('strong', {}, port.name), h('small', {}, allowed ? port.does : `Takes the role ${port.role}`));
  return label;
}

function rowsOf(sheet, rows) {
  const tally = [...Map.groupBy(rows, row => row.action)].map(([action, its]) => `${count(its.length)} ${action}`);
  const shown = rows.length > MOST_ROWS ? ` The first ${MOST_ROWS} are shown.` : '';
  return rows.length === 0
    ? notice('No rows.', 'good')
    : [notice(`${plural(rows.length, 'row')}: ${tally.join(', ')}.${shown}`, 'good'), rowTable(sheet, rows.slice(0, MOST_ROWS))];
}

async function utf8(file) {
  try {
    return new TextDecoder('utf-8', {fatal: true}).decode(await file.arrayBuffer());
  } catch {
    return '';
  }
}

/** Returns the entries of JSON or JSON Lines, to show beside their faults. Those of other formats are not shown. */
function entriesIn(text) {
  for (const json of [text, `[${text.trim().split(/\s*\n\s*/).join()}]`]) {
    try {
      return [exactly(json)].flat();
    } catch {
      // not this shape
    }
  }
  return [];
}
