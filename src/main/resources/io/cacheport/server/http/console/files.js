// Files that come from the user, and go to them.

import {button, h, input} from './dom.js';

export function download(name, content) {
  const href = URL.createObjectURL(new Blob([content], {type: 'application/octet-stream'}));
  h('a', {href, download: name}).click();
  URL.revokeObjectURL(href);
}

/** Returns a button that has a file chosen, and hands it to `take`. */
export function filePicker(words, take, name) {
  const picker = input({type: 'file', name, hidden: true, onchange: () => {
    take(picker.files[0]);
    picker.value = '';
  }});
  return [button(words, () => picker.click()), picker];
}

const hasFiles = event => event.dataTransfer.types.includes('Files');

/** Has an element hand a dropped file to `take`, and returns the element. */
export function takingFiles(element, take) {
  const hover = isOver => event => {
    if (!hasFiles(event)) return;
    event.stopPropagation();
    event.preventDefault();
    element.classList.toggle('over', isOver);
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

/** A file that is dropped anywhere else would replace the page. */
export function ignoreStrayFiles() {
  for (const type of ['dragover', 'drop']) {
    addEventListener(type, event => hasFiles(event) && event.preventDefault());
  }
}

/** A browser refuses to read a file that has changed since it was chosen, and fetch makes that look like a lost connection. */
export async function requireUnchanged(file) {
  await file.slice(0, 1).arrayBuffer().catch(() => {
    throw new Error(`${file.name} has changed since it was chosen, or can’t be read. Choose it again.`);
  });
}
