// The control for one member of a sheet. It changes that member alone, so nothing else in the sheet can be lost.
// Each is named by its place in the sheet, which is how the validator names a fault.

import {button, fill, h, input} from './dom.js';
import {isObject} from './sheetfile.js';

const UNITS = {seconds: 'PT#S', minutes: 'PT#M', hours: 'PT#H', days: 'P#D'};

const followers = new WeakMap();
let ids = 0;

/** A loader may be just its URI. It is written so again when it has nothing else, or the server would take it for another. */
const PLAIN = Symbol('the member that was a plain URI');
const partsOf = value => typeof value === 'string' ? {uri: value} : value;

export const valueAt = (holder, path) => path.split('.').reduce((value, name) => partsOf(value)?.[name], holder);

/** A member that is taken out stays as undefined, and so keeps its place in the file. So does an object that is left empty. */
export function setAt(holder, path, value) {
  const [name, inner] = path.split('.');
  if (!inner) {
    holder[name] = value;
  } else if (valueAt(holder, path) !== value) {
    if (typeof holder[name] === 'string') holder[PLAIN] = name;
    const parts = {...partsOf(holder[name]), [inner]: value};
    const given = Object.keys(parts).filter(part => parts[part] !== undefined).join();
    holder[name] = given === '' ? undefined : given === 'uri' && holder[PLAIN] === name ? parts.uri : parts;
  }
}

/** Brings the members in an element into step with a change of their sheet. */
export const followChange = element => element.querySelectorAll('.member').forEach(member => followers.get(member)());

/**
 * Returns the element for a member of `scope.holder`, which is `scope.sheet` or one of its fields. The scope also has the holder's
 * `schema`, the `place` and `title` that its members' names start with, and `changed`, which is told the path of one that has.
 * A value that stops applying is set aside, and returns when it applies again.
 */
export function memberControl(member, scope, drawControl = controlFor) {
  const {holder, place = '', title = ''} = scope;
  const {path, label, applies = () => true} = member;
  const element = h('div', {class: 'member', 'data-place': place + path, 'data-title': title + label});
  let shown, aside;
  let didApply = Boolean(applies(holder));

  const draw = () => fill(element, drawControl({
    ...member,
    scope,
    name: place + path,
    rule: path.split('.').reduce((rule, name) => rule.properties[name], scope.schema),
    isRequired: scope.schema.required.includes(path),
    value: shown = valueAt(holder, path),
    set(value) {
      setAt(holder, path, shown = value);
      scope.changed(path);
    },
  }));

  followers.set(element, () => {
    const doesApply = Boolean(applies(holder));
    if (doesApply !== didApply) {
      const value = valueAt(holder, path);
      setAt(holder, path, doesApply ? value ?? aside : undefined);
      [aside, didApply] = [value, doesApply];
    }
    if (valueAt(holder, path) !== shown) draw();
    element.hidden = !doesApply && shown === undefined;
    element.classList.toggle('set', shown !== undefined);
  });
  return draw();
}

function controlFor(member) {
  const {rule, label, hint, scope, isLong, isWide} = member;
  const note = hint && h('small', {id: `hint-${++ids}`}, hint);
  if (rule.type === 'array' || rule.type === 'object') return h('fieldset', {class: 'list wide'}, h('legend', {}, label), note, list(member));
  const named = {name: member.name, id: `control-${++ids}`, 'aria-describedby': note?.id, 'aria-label': scope.title && scope.title + label};
  const words = h('label', {for: named.id}, label);
  return rule.type === 'boolean'
    ? h('div', {class: isWide && 'wide'}, h('div', {class: 'check'}, checkbox(member, named), words), note)
    : h('div', {class: `field ${isLong || isWide ? 'wide' : ''}`}, words, (rule.enum ? choice : member.isSpan ? span : box)(member, named), note);
}

const checkbox = ({value, set}, named) =>
  input({type: 'checkbox', checked: value === true, onchange: ({target}) => set(target.checked || undefined), ...named});

function choice({rule, value, words = {}, isRequired, set}, named) {
  const choices = [...new Set([...isRequired ? [] : [rule.default], ...rule.enum, value ?? rule.default])];
  return h('select', {onchange: ({target: {selectedIndex}}) => set(selectedIndex > 0 || isRequired ? choices[selectedIndex] : undefined), ...named},
    choices.map(each => h('option', {value: `${each ?? ''}`, selected: each === (value ?? rule.default)}, words[each ?? ''] ?? `${each ?? ''}`)));
}

function box({rule, value, isRequired, isLong, isCode, placeholder, suggests, scope, set}, named) {
  const isNumber = [rule.type].flat().includes('integer');
  // What is no number goes to the validator as it is.
  const read = typed => typed === '' && !isRequired ? undefined : isNumber && /^\s*-?\d{1,15}\s*$/.test(typed) ? Number(typed) : typed;
  const common = {placeholder, class: isCode && 'code', oninput: ({target}) => set(read(target.value)), ...named};
  if (isLong) return h('textarea', {rows: 1, spellcheck: `${!isCode}`, ...common}, `${value ?? ''}`);
  if (!suggests) return input({value: `${value ?? ''}`, ...common});
  const values = h('datalist', {id: `values-${++ids}`});
  const suggest = () => fill(values, suggests(scope.sheet).map(each => h('option', {value: `${each}`})));
  return [input({value: `${value ?? ''}`, list: values.id, onfocus: suggest, ...common}), values];
}

/** A number and its unit. A duration of several units, such as PT1H30M, stays as it is written. */
function span(member, named) {
  const [digits = ''] = `${member.value}`.match(/\d+/) ?? [];
  const unit = member.value === undefined ? 'minutes' : Object.keys(UNITS).find(each => UNITS[each].replace('#', digits) === member.value);
  if (!unit) return box(member, named);
  const read = () => member.set(amount.value.trim() === '' ? undefined : UNITS[units.value].replace('#', amount.value.trim()));
  const amount = input({value: digits, inputmode: 'numeric', oninput: read, ...named});
  const units = h('select', {name: `${member.name}-unit`, 'aria-label': `${member.label}: unit`, onchange: read},
    Object.keys(UNITS).map(each => h('option', {selected: each === unit}, each)));
  return h('div', {class: 'span'}, amount, units);
}

/** A row of boxes for each item of a list, or for each name of an object with its value. */
function list(member) {
  const {rule, value, name, label, item, parts = [label], set} = member;
  const isMap = rule.type === 'object';
  const keys = isMap ? [0, 1] : Object.keys(rule.items.properties ?? {0: 0});
  const isPlain = keys.length === 1;
  const items = isMap ? Object.entries(value ?? {}) : (value ?? []).map(each => isPlain ? [each] : {...each});
  const write = () => set(items.length === 0 ? undefined : isMap ? Object.fromEntries(items) : isPlain ? items.flat() : [...items]);
  const rows = h('div', {class: 'items'});

  const cell = (each, index, key, column) => box({
    ...member,
    rule: {},
    value: each[key],
    isRequired: !rule.items?.required || rule.items.required.includes(key),
    isLong: key === 'rule',
    isCode: key === 'rule',
    placeholder: !isPlain && parts[column],
    set(typed) {
      each[key] = typed;
      write();
    },
  }, {name: `${name}[${index}]${isPlain ? '' : `.${key}`}`, 'aria-label': `${parts[column]} ${index + 1}`});

  function reshape(change) {
    change();
    draw();
    write();
  }

  const remove = index => {
    reshape(() => items.splice(index, 1));
    add.focus();
  };
  const draw = () => fill(rows, items.map((each, index) => h('div', {class: isPlain ? 'item plain' : 'item'},
    keys.map((key, column) => cell(each, index, key, column)),
    button('✕', () => remove(index), {class: 'quiet', 'aria-label': `Remove ${item} ${index + 1}`}))));
  const add = button(`Add a ${item}`, () => {
    reshape(() => items.push(isMap || isPlain ? keys.map(() => '') : {[keys[0]]: ''}));
    rows.lastChild.firstChild.focus();
  });
  return [draw(), add];
}

/** Whether the controls can show a value: its lists and objects are where the schema has them. */
export function fits(value, rule) {
  if (value === undefined || !rule) return true;
  const types = [rule.type].flat();
  if (Array.isArray(value)) return types.includes('array') && value.every(each => fits(each, rule.items));
  if (!isObject(value)) return rule.type !== 'array' && rule.type !== 'object';
  return types.includes('object') && Object.entries(value).every(([name, each]) => fits(each, ruleOf(rule, name)));
}

const ruleOf = ({properties = {}, additionalProperties}, name) => Object.hasOwn(properties, name) ? properties[name] : additionalProperties;

/** Takes out the members that the schema lacks, and that so have no control. */
export function dropUnknown(value, rule) {
  if (Array.isArray(value)) value.forEach(each => dropUnknown(each, rule.items));
  for (const name of isObject(value) ? Object.keys(value) : []) {
    if (ruleOf(rule, name)) dropUnknown(value[name], ruleOf(rule, name));
    else delete value[name];
  }
}
