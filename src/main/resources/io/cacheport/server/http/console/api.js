// The HTTP API, as the console uses it.

const ROLES = ['read', 'write', 'admin'];

/** Not relative to the page: its address may hold a login, and then fetch refuses it. */
export const url = path => new URL(path, location.origin + location.pathname);

/** The server, or the rest of its answer, is out of reach. It may have done what was asked. */
export class NoAnswer extends Error {
  constructor() {
    super('The server does not answer.');
  }
}

const noAnswer = () => {
  throw new NoAnswer();
};

/** Returns the response to a request, also a rejection. Any other failure is thrown, in the server's words. */
export async function respond(path, options) {
  const response = await fetch(url(path), options).catch(noAnswer);
  const body = await response.blob().catch(noAnswer);
  if (!response.ok) {
    const text = await body.text();
    if (text.startsWith('{')) throw new Error(JSON.parse(text).error);
    if (![400, 409, 413, 507].includes(response.status)) throw new Error(`The server answered ${response.status}.`);
  }
  return {ok: response.ok, body, nextQuery: response.headers.get('Link')?.match(/\?([^>]*)>/)[1]};
}

export async function request(path, options) {
  const {body, ...rest} = await respond(path, options);
  return {...rest, text: await body.text()};
}

export const json = async (path, options) => JSON.parse((await request(path, options)).text);

/** Reads JSON and keeps each number as it was written: 19.90 and a long's last digits don't survive a double. */
export const exactly = text =>
  JSON.parse(text, (name, value, context) => typeof value === 'number' ? JSON.rawJSON(context.source) : value);

export const may = (user, role) => ROLES.indexOf(user.role) >= ROLES.indexOf(role);
