// Builds the page. Strings only ever become text nodes, so users' text can't become markup.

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

/** As `fill`, but leaves content alone that is the same, so that text in it stays selected and is not read out again. */
export function update(element, ...children) {
  const next = fill(element.cloneNode(), children);
  return next.isEqualNode(element) ? element : fill(element, [...next.childNodes]);
}

/** Goes to a view. Setting `location.hash` would tell Firefox's page nothing if it was opened with a login in its address. */
export const goTo = (cache, view) => h('a', {href: `#${cache}/${view}`}).click();

export const time = instant =>
  h('time', {datetime: instant, title: instant},
    new Date(instant).toLocaleString('en-GB', {dateStyle: 'medium', timeStyle: 'medium'}));

export const labelled = (text, control) => h('label', {class: 'field'}, h('span', {}, text), control);

export const button = (text, onclick, attributes = {}) => h('button', {type: 'button', onclick, ...attributes}, text);

/** After so long, a request may be hanging, and the user may ask again. */
export const SLOW_MILLIS = 4000;

/** A button that takes a double click for one, as its work may well be done before the second, and no press while that work is under way. */
export function carefulButton(text, onclick, attributes) {
  let isAtWork = false;
  return button(text, async event => {
    if (event.detail > 1 || isAtWork) return event.preventDefault();
    const work = onclick?.();
    isAtWork = true;
    await Promise.race([work, new Promise(resolve => setTimeout(resolve, SLOW_MILLIS))]).finally(() => isAtWork = false);
  }, attributes);
}

/** A key that is held would press a button or submit a form many times a second, and answer the question that follows. */
export const ignoreHeldEnter = () => addEventListener('keydown', event => {
  if (event.repeat && event.key === 'Enter' && !event.target.matches('textarea')) event.preventDefault();
}, true);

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

let dialogs = 0;

/** Opens a dialog and returns it. It leaves the page when it is closed, and an aborted `signal` closes it. */
export function modal(title, {signal, ...attributes}, ...children) {
  const id = `dialog-${++dialogs}`;
  const dialog = h('dialog', {'aria-labelledby': id, ...attributes}, h('h2', {id}, title), children);
  dialog.addEventListener('close', () => dialog.remove());
  signal?.addEventListener('abort', () => dialog.close());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** Asks before something that can't be undone, and resolves to whether the answer is yes. */
export const confirmed = (question, consequence, yes) => new Promise(resolve => {
  const dialog = modal(question, {onclose: () => resolve(dialog.returnValue === yes)},
    h('p', {}, consequence),
    h('div', {class: 'actions'},
      button('Cancel', () => dialog.close(), {autofocus: true}),
      button(yes, () => dialog.close(yes), {class: 'danger solid'})));
});
