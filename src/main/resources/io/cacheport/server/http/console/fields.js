// The list of fields in the sheet form, and what a new name means for a field's values.

import {memberControl, setAt} from './controls.js';
import {button, fill, h} from './dom.js';
import {FIELD_LINE, FIELD_MORE, FORMULA} from './members.js';
import {fold} from './rows.js';

/** On a field that the form did not add, its `name` and `from` before it was edited. */
export const ORIGIN = Symbol('origin');

/** Draws the member `fields`. Its scope also has the `running` sheet, if there is one. */
export function fieldList({value: fields = [], rule, scope, set}) {
  const list = h('ol', {class: 'fields'});
  const unfolded = new WeakSet();

  function reshape(change, focus) {
    change();
    draw();
    set(fields);
    focus().focus();
  }

  function row(field, index) {
    const title = `Field ${index + 1}`;
    const ofField = {...scope, holder: field, schema: rule.items, place: `fields[${index}].`, title: `${title}: `, changed(path) {
      if (path === 'name') followName(field, scope);
      scope.changed();
    }};
    const controls = members => members.map(member => memberControl(member, ofField));
    const act = (sign, words, onclick, attributes) =>
      button(sign, onclick, {class: 'quiet', title: words, 'aria-label': `${title}: ${words}`, ...attributes});
    const move = (sign, words, to) => act(sign, words, () => to in fields && reshape(
      () => fields.splice(to, 0, ...fields.splice(index, 1)),
      () => list.children[to].querySelector(`[title="${words}"]`)), {'aria-disabled': `${!(to in fields)}`});
    const more = act('More', 'More settings', () => {
      unfolded.delete(field) || unfolded.add(field);
      more.ariaExpanded = unfolded.has(field);
    }, {class: 'quiet more', 'aria-expanded': `${unfolded.has(field)}`});
    return h('li', {},
      h('div', {class: 'line'}, controls(FIELD_LINE), h('div', {class: 'buttons'}, more,
        move('↑', 'Move up', index - 1), move('↓', 'Move down', index + 1),
        act('✕', 'Remove', () => reshape(() => remove(field), () => add)))),
      h('div', {class: 'members'}, controls([FORMULA, ...FIELD_MORE])));
  }

  function remove(field) {
    fields.splice(fields.indexOf(field), 1);
    noteRename(field, undefined, scope);
  }

  const draw = () => fill(list, fields.map(row));
  const add = button('Add field', () => reshape(() => fields.push({name: '', type: 'string'}), () => list.lastChild.querySelector('input')));
  return h('fieldset', {class: 'list wide'}, h('legend', {}, 'Fields'),
    h('small', {}, 'The key is what an entry is looked up by. It may be several fields.'), draw(), add);
}

/** Files and senders still have the old name, and so do stored entries. Neither's values may be lost by a new one. */
function followName(field, scope) {
  const origin = field[ORIGIN];
  if (typeof origin?.name !== 'string') return;
  const isRenamed = fold(field.name) !== fold(origin.name);
  const path = origin.name.replaceAll('~', '~0').replaceAll('/', '~1');
  if (origin.from === undefined && field.compute === undefined && (field.from ?? path) === path) field.from = isRenamed ? path : undefined;
  noteRename(field, isRenamed ? field.name : undefined, scope);
}

function noteRename({[ORIGIN]: origin}, newName, {sheet, running}) {
  if (sheet.name !== running?.name || !running.fields?.some(stored => stored.name === origin?.name)) return;
  // The instruction that gave the field its present name is used up, and would keep it from getting that name again.
  const isSpent = (stored, name) => name === origin.name && running.migrate?.rename?.[stored] === name;
  const renames = Object.entries({...sheet.migrate?.rename, [origin.name]: newName})
    .filter(([stored, name]) => name !== undefined && !isSpent(stored, name));
  setAt(sheet, 'migrate.rename', renames.length > 0 ? Object.fromEntries(renames) : undefined);
}
