// The HTTP API, as the console uses it.

const ROLES = ['read', 'write', 'admin'];
const REJECTED = [400, 409, 413, 507];
const UNAVAILABLE = [502, 503, 504];

/** Not relative to the page: its address may hold a login, and then fetch refuses it. */
export const url = path => new URL(path, location.origin + location.pathname);

/** The server, or something that it needs, is out of reach for now. It may have done what was asked. */
export class Unavailable extends Error {}

const noAnswer = () => {
  throw new Unavailable('The server does not answer.');
};

/** Returns {ok, body, headers, nextQuery}, with a blob as the body, also for a rejection. Any other failure is thrown, in the server's words. */
export async function respond(path, options) {
  const response = await fetch(url(path), options).catch(noAnswer);
  const body = await response.blob().catch(noAnswer);
  if (!response.ok) {
    const text = await body.text();
    const Failure = UNAVAILABLE.includes(response.status) ? Unavailable : Error;
    if (text.startsWith('{')) throw new Failure(JSON.parse(text).error);
    if (!REJECTED.includes(response.status)) throw new Failure(`The server answered ${response.status}.`);
  }
  return {ok: response.ok, body, headers: response.headers, nextQuery: response.headers.get('Link')?.match(/\?([^>]*)>/)[1]};
}

/** As `respond`, with `text` in place of the body. */
export async function request(path, options) {
  const {body, ...rest} = await respond(path, options);
  return {...rest, text: await body.text()};
}

export const json = async (path, options) => JSON.parse((await request(path, options)).text);

/** Reads JSON and keeps each number as it was written: 19.90 and a long's last digits don't survive a double. */
export const exactly = text =>
  JSON.parse(text, (name, value, context) => typeof value === 'number' ? JSON.rawJSON(context.source) : value);

/** Not randomUUID, which a browser withholds from pages that come by plain HTTP from another host. */
export const newRequestId = () => crypto.getRandomValues(new Uint32Array(4)).join('-');

export const may = (user, role) => ROLES.indexOf(user.role) >= ROLES.indexOf(role);
