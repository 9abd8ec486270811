// The form for a property sheet: that of a running cache, or a new one. The server's own validator checks it as it is typed.
//
// Its kept state has the draft as a `text`, and the `origins` of its fields. An inferred draft has the `table` that it came from.

import {json, may} from './api.js';
import {apply} from './apply.js';
import {dropUnknown, followChange, memberControl, setAt, valueAt} from './controls.js';
import {button, card, confirmed, fill, h, input, labelled, notice, select, update} from './dom.js';
import {fieldList, ORIGIN} from './fields.js';
import {download, filePicker, takingFiles} from './files.js';
import {CHARSETS} from './formats.js';
import {kept} from './kept.js';
import {latestInto} from './latest.js';
import {FIELDS, HEAD, SECTIONS} from './members.js';
import {sample} from './sample.js';
import {fileOf, sheetOf} from './sheetfile.js';
import {faultsOf, inferred, isSampled, isSheet, opened} from './starts.js';

/** What is typed in by hand has no other home, so a sheet that is made here is persistent. */
const KEPT = {persist: true};
const BLANK = {name: 'new-cache', fields: [{name: 'id', type: 'string', key: true}, {name: 'value', type: 'string'}], ...KEPT};
const ENDPOINTS = ['loader', 'source'];
const PAUSE_MILLIS = 200;

/** Below admin, the server gives a placeholder for each URI, which must not end up in a file. */
function asShown(running, user) {
  const sheet = structuredClone(running ?? BLANK);
  ENDPOINTS.filter(part => sheet[part] && !may(user, 'admin')).forEach(part => setAt(sheet, `${part}.uri`, ''));
  return sheet;
}

/** Only fields that have come from somewhere have values under their names. */
const originsOf = sheet => sheet.fields?.map(({name, from}) => ({name, from}));

export async function sheetForm({sheet: running, user}) {
  const schema = await json('console/schema.json');
  const state = kept(user, running ?? {name: ''}, 'sheet', {});
  const origin = h('div', {id: 'origin'});
  const started = h('div', {id: 'started', role: 'status'});
  const showStarted = latestInto(started);
  const charset = select(CHARSETS, 'UTF-8', {name: 'charset', onchange: () => infer(chosen)});
  const tab = input({name: 'tab', onchange: () => infer(chosen)});
  const [charsetField, tabField] = [labelled('Charset of this file', charset), labelled('Worksheet', tab)];
  const editor = h('div', {class: 'stack editor'});
  const verdict = h('div', {id: 'verdict', role: 'status'});
  const showVerdict = latestInto(verdict, {retries: true});
  const message = h('pre', {id: 'sample', class: 'wrap'});
  const file = h('pre', {id: 'text', tabindex: 0});
  const save = button('Save JSON file', () => download(`${sheet.name}.json`, fileOf(sheet)));
  const applyIt = button('Apply…', async () => {
    const applied = await apply(sheet, state.table?.file && state.table);
    if (applied) state.finish(applied);
  }, {class: 'solid', hidden: !may(user, 'admin')});
  let sheet, chosen;

  function edit(next, origins) {
    sheet = next;
    sheet.fields?.forEach((field, index) => field[ORIGIN] = origins?.[index]);
    const scope = {holder: sheet, sheet, running, schema, changed};
    const controls = members => h('div', {class: 'members'}, members.map(member => memberControl(member, scope)));
    fill(editor, controls(HEAD), memberControl(FIELDS, scope, fieldList),
      h('div', {}, SECTIONS.map(({title, members}) =>
        h('details', {class: 'section', open: members.some(({path}) => path !== '$schema' && valueAt(sheet, path) !== undefined)},
          h('summary', {}, title), controls(members)))));
    changed();
  }

  function changed() {
    followChange(editor);
    const text = fileOf(sheet);
    state.text = text === fileOf(asShown(running, user)) && !state.table ? undefined : text;
    state.origins = sheet.fields?.map(field => field[ORIGIN]);
    update(origin, running && (state.text
      ? notice('This is your draft. Reset brings back the running sheet.', 'warn')
      : notice('This is the running sheet.')));
    fill(message, sample({...sheet, fields: sheet.fields ?? []}));
    fill(file, text);
    showVerdict(check);
  }

  async function check(isLatest, signal) {
    const lacking = ENDPOINTS.filter(part => valueAt(sheet, `${part}.uri`) === '');
    if (lacking.length > 0) return showFaults(lacking.map(part => `${part}.uri is shown only to an admin. Type it to save the sheet.`));
    await new Promise(resolve => setTimeout(resolve, PAUSE_MILLIS));
    const faults = isLatest() && await faultsOf(fileOf(sheet), signal);
    return isLatest() ? showFaults(faults) : null;
  }

  function showFaults(faults) {
    save.disabled = applyIt.disabled = faults.length > 0;
    editor.querySelectorAll('[aria-invalid]').forEach(control => control.ariaInvalid = null);
    return faults.length === 0 ? notice('The sheet is valid.', 'good') : faults.map(fault => notice(/^\S+ is not known;/.test(fault)
      ? [fault, ' ', button('Take out what is not known', dropUnknowns, {class: 'link'})]
      : placed(editor, fault), 'bad'));
  }

  function dropUnknowns() {
    dropUnknown(sheet, schema);
    edit(sheet, state.origins);
    save.focus();
  }

  /** Starts a draft, once the user has agreed to lose the present one. Returns whether they have. */
  async function startFrom(next, origins, table) {
    const isPristine = !state.text || (table && table.file === state.table?.file && state.text === state.table.text);
    if (!isPristine && !await confirmed('Discard your draft?', `Your draft of ${sheet.name} has not been applied.`, 'Discard')) return false;
    state.table = table && {...table, name: table.file.name, text: fileOf(next)};
    edit(next, origins);
    return true;
  }

  function showChosen(table) {
    chosen = table?.file;
    [charset.value, tab.value] = [table?.charset ?? 'UTF-8', table?.options?.tab ?? ''];
    tabField.hidden = !/\.xlsx$/i.test(chosen?.name);
    charsetField.hidden = !chosen || !tabField.hidden;
  }

  const restart = (next, origins, words) => showStarted(async () => {
    if (await startFrom(await next, await origins)) {
      showChosen();
      return words && notice(words, 'good');
    }
    showChosen(state.table);
    return aboutTable(state.table);
  });
  const reset = () => restart(asShown(running, user), running && originsOf(running));

  function open(saved) {
    const next = opened(saved, schema);
    return restart(next, next.then(originsOf, () => null), `Opened ${saved.name}.`);
  }

  /** The file is inferred again when another charset or worksheet is chosen. */
  const infer = table => showStarted(async isLatest => {
    const how = {file: table, charset: charset.value, tab: tab.value};
    const {sheet: next, options} = await inferred(how);
    if (isLatest() && !await startFrom({...next, ...KEPT}, originsOf(next), {...how, options})) showChosen(state.table);
    return aboutTable(state.table);
  });

  function inferAfresh(table) {
    showChosen({file: table});
    infer(table);
  }

  // The view may be drawn anew while the dialog of Apply is open, and then it is the latest one that has to let go of the draft.
  state.finish = applied => {
    state.text = undefined;
    if (applied.name === running?.name) running = JSON.parse(JSON.stringify(applied));
    reset();
  };
  edit(...state.text ? [sheetOf(state.text), state.origins] : [asShown(running, user), running && originsOf(running)]);
  showChosen(state.table);
  fill(started, aboutTable(state.table));
  return [
    takingFiles(card('Property sheet',
      h('div', {class: 'actions'},
        filePicker('Open…', open, 'saved'), running && button('New', () => restart(structuredClone(BLANK))), button('Reset', reset)),
      origin,
      h('div', {class: 'drop'},
        h('p', {}, h('strong', {}, 'Drop a file here'), h('small', {}, 'A table in CSV, Excel, JSON or XML gives its own sheet. A saved sheet is opened.')),
        h('div', {class: 'controls'}, charsetField, tabField, filePicker('Choose a table…', inferAfresh, 'table'))),
      started, editor,
      h('footer', {class: 'bar'}, verdict, h('div', {class: 'actions'}, save, applyIt))),
    async dropped => await isSheet(dropped) ? open(dropped) : inferAfresh(dropped)),
    h('div', {class: 'columns wide-narrow'}, card('File', null, file), card('Sample message', null, message)),
  ];
}

function aboutTable(table) {
  if (!table) return null;
  if (!table.file) return notice(`The page has been loaded anew, so Apply can’t load the rows of ${table.name}. Send it in Try it afterwards.`, 'warn');
  return notice(`Inferred from ${isSampled(table.file) ? 'the first rows of ' : ''}${table.name}. Check its key and types.`, 'good');
}

/** Marks the control that a fault is about, and returns the fault with a link to that in place of its place. */
function placed(editor, fault) {
  const [place] = fault.split(' ', 1);
  const members = [...editor.querySelectorAll('.member:not([hidden])')];
  const isIn = (inner, outer) => inner === outer || inner.startsWith(`${outer}.`) || inner.startsWith(`${outer}[`);
  const member = members.findLast(each => isIn(place, each.dataset.place)) ?? members.find(each => isIn(each.dataset.place, place));
  if (!member) return fault;
  const controls = [...member.querySelectorAll('input, select, textarea, button')];
  const control = controls.find(each => each.name === place) ?? controls[0];
  control.ariaInvalid = member.dataset.place !== FIELDS.path;
  const section = member.closest('details');
  const goThere = () => {
    if (section) section.open = true;
    control.focus();
  };
  const title = `${section ? `${section.firstChild.textContent}: ` : ''}${member.dataset.title}`;
  return [button(title, goThere, {class: 'link'}), fault.slice(place.length)];
}
