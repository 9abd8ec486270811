// Builds the page. Strings only ever become text nodes, so users' text can't become markup.

import {NoAnswer} from './api.js';

/** Makes an element. `on…` attributes are listeners; attributes and children that are false or null are left out. */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on')) element.addEventListener(name.slice(2), value);
    else if (isThere(value)) element.setAttribute(name, value === true ? '' : value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(isThere));
  return element;
}

const isThere = value => value !== false && value != null;

export const count = number => number.toLocaleString('en-US');

export const plural = (number, one, many = `${one}s`) => `${count(number)} ${number === 1 ? one : many}`;

export const time = instant =>
  h('time', {datetime: instant, title: instant},
    new Date(instant).toLocaleString('en-GB', {dateStyle: 'medium', timeStyle: 'medium'}));

export function bytes(number) {
  const power = Math.min(3, Math.floor(Math.log2(Math.max(number, 1)) / 10));
  return power === 0 ? `${number} B` : `${(number / 1024 ** power).toFixed(1)} ${'KMG'[power - 1]}iB`;
}

export const labelled = (text, control) => h('label', {class: 'field'}, h('span', {}, text), control);

export const button = (text, onclick, attributes = {}) => h('button', {type: 'button', onclick, ...attributes}, text);

export const input = (attributes = {}) => h('input', {autocomplete: 'off', spellcheck: 'false', ...attributes});

export const select = (choices, chosen, attributes = {}) =>
  h('select', attributes, choices.map(choice => h('option', {selected: choice === chosen}, choice)));

export const form = (attributes, submit, ...children) =>
  h('form', {...attributes, onsubmit: event => { event.preventDefault(); submit(); }}, children);

export const notice = (text, tone = '') => h('p', {class: `notice ${tone}`}, text);

export const card = (title, actions, ...children) =>
  h('section', {class: 'card'}, h('header', {}, h('h2', {}, title), actions), children);

/** A table in a frame that scrolls sideways, by keyboard too. */
export const table = (label, columns, rows) =>
  h('div', {class: 'scroll', role: 'region', 'aria-label': label, tabindex: 0},
    h('table', {},
      h('thead', {}, h('tr', {}, columns.map(column => column instanceof Node ? column : h('th', {}, column)))),
      h('tbody', {}, rows)));

/** Asks before something that can't be undone, and resolves to whether the answer is yes. */
export const confirmed = (question, consequence, yes) => new Promise(resolve => {
  const dialog = h('dialog', {'aria-labelledby': 'question', onclose: () => {
    dialog.remove();
    resolve(dialog.returnValue === yes);
  }},
    h('h2', {id: 'question'}, question),
    h('p', {}, consequence),
    h('div', {class: 'actions'},
      button('Cancel', () => dialog.close(), {autofocus: true}),
      button(yes, () => dialog.close(yes), {class: 'danger solid'})));
  document.body.append(dialog);
  dialog.showModal();
});

export function download(name, content) {
  const href = URL.createObjectURL(new Blob([content], {type: 'application/octet-stream'}));
  h('a', {href, download: name}).click();
  URL.revokeObjectURL(href);
}

/** Has an element take one dropped file, and returns it. */
export function takingFiles(element, take) {
  const hover = isOver => event => {
    event.stopPropagation();
    element.classList.toggle('over', isOver && event.dataTransfer.types.includes('Files'));
    if (event.dataTransfer.types.includes('Files')) event.preventDefault();
  };
  element.addEventListener('dragover', hover(true));
  element.addEventListener('dragleave', hover(false));
  element.addEventListener('drop', event => {
    hover(false)(event);
    const {files} = event.dataTransfer;
    if (files.length === 1) take(files[0]);
    else if (files.length > 1) alert('Drop one file at a time.');
  });
  return element;
}

export function filePicker(words, take) {
  const picker = input({type: 'file', hidden: true, onchange: () => {
    take(picker.files[0]);
    picker.value = '';
  }});
  return [button(words, () => picker.click()), picker];
}

export const CHARSETS = ['UTF-8', 'windows-1252', 'windows-1250', 'windows-1251', 'ISO-8859-15', 'UTF-16LE', 'Shift_JIS', 'GBK', 'EUC-KR'];

/** Returns a function that shows what `work` gives, or why it failed, unless later work has begun by then. */
export function latestInto(element) {
  let turns = 0;
  return async work => {
    const turn = ++turns;
    element.setAttribute('aria-busy', true);
    const content = await work(() => turn === turns).catch(error => notice(error.message, `bad ${error instanceof NoAnswer ? 'away' : ''}`));
    if (turn === turns) fill(element, content).removeAttribute('aria-busy');
  };
}
