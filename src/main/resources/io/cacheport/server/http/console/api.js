// The HTTP API, as the console uses it.

const ROLES = ['read', 'write', 'admin'];

/** Not relative to the page: its address may hold a login, and then fetch refuses it. */
export const url = path => new URL(path, location.origin + location.pathname);

/** Returns the answer to a request, also a rejection. Any other failure is thrown, in the server's words. */
export async function request(path, options) {
  const response = await fetch(url(path), options).catch(() => {
    throw new Error('The server does not answer.');
  });
  const text = await response.text();
  if (!response.ok && !text.startsWith('[')) {
    throw new Error(text.startsWith('{') ? JSON.parse(text).error : `The server answered ${response.status}.`);
  }
  return {ok: response.ok, text, link: response.headers.get('Link')};
}

export const json = async (path, options) => JSON.parse((await request(path, options)).text);

/** Reads JSON and keeps each number as it was written: 19.90 and a long's last digits don't survive a double. */
export const exactly = text =>
  JSON.parse(text, (name, value, context) => typeof value === 'number' ? JSON.rawJSON(context.source) : value);

export const may = (user, role) => ROLES.indexOf(user.role) >= ROLES.indexOf(role);
