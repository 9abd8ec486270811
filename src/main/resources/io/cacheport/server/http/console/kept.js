// What has been typed and answered in a view. It outlasts other views and a reload, and ends with the browser's tab.

const states = new Map();

/** Returns the state of a user's view of a cache: an object to change at will. */
export function kept(user, sheet, view, fresh) {
  const name = JSON.stringify([user.name, sheet.name, view]);
  if (!states.has(name)) states.set(name, JSON.parse(sessionStorage.getItem(name)) ?? fresh);
  return states.get(name);
}

/** A file, and a text that would fill the storage, last only as long as the page. */
const storable = (name, value) => value instanceof Blob || (typeof value === 'string' && value.length > 1 << 20) ? undefined : value;

addEventListener('pagehide', () => states.forEach((state, name) => {
  sessionStorage.removeItem(name);
  try {
    sessionStorage.setItem(name, JSON.stringify(state, storable));
  } catch {
    // The storage is full, so this view starts afresh.
  }
}));
