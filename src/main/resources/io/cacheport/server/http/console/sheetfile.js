// A sheet as the text of a file, which may have comments and trailing commas.

/** On a sheet, its comments by the member that they stand above. On a field, its own. */
const COMMENTS = Symbol('comments');
const [HEAD, FOOT] = ['{', '}'];
const TOKEN = /"(?:[^"\\\n]|\\.)*"|\/\/.*|\/\*[^]*?\*\/|[{}[\]:,]|[^\s"{}[\]:,/]+|\S/g;

const isComment = token => /^\/[/*]/.test(token);
const colonsIn = tokens => tokens.filter(token => token === ':').length;

export const isObject = value => typeof value === 'object' && value !== null && !Array.isArray(value);

/** Reads a sheet, faults and all. Throws if it is no JSON object, or has a member twice, of which one would be lost. */
export function sheetOf(text) {
  const found = [...text.matchAll(TOKEN)];
  const tokens = found.map(([token]) => token).filter(token => !isComment(token));
  const sheet = JSON.parse(tokens.filter((token, at) => token !== ',' || !/^[}\]]$/.test(tokens[at + 1])).join(' '));
  if (!isObject(sheet) || colonsIn(tokens) !== colonsIn(JSON.stringify(sheet).match(TOKEN))) throw new SyntaxError('not a sheet');
  keepComments(sheet, text, found);
  return sheet;
}

/** A comment goes with the member or field that it is in, or on whose line it is, or else with the next. */
function keepComments(sheet, text, found) {
  const byMember = sheet[COMMENTS] = new Map();
  const of = member => byMember.get(member) ?? byMember.set(member, []).get(member);
  const waiting = [];
  let [depth, fields, end, last, member, owner] = [0, 0, 0];
  const handTo = comments => (owner = comments).push(...waiting.splice(0));
  for (const {0: token, index} of found) {
    if (isComment(token)) {
      const isInside = depth > (member === 'fields' ? 2 : 1);
      (owner && (isInside || !text.slice(end, index).includes('\n')) ? owner : waiting).push(token);
      continue;
    }
    if (depth === 0) handTo(of(HEAD));
    if (depth === 1 && token === ':') handTo(of(member = JSON.parse(last)));
    if (depth === 2 && token === '{' && member === 'fields' && Array.isArray(sheet.fields)) {
      handTo(sheet.fields.filter(isObject)[fields++][COMMENTS] = []);
    }
    depth += /^[{[]$/.test(token) - /^[}\]]$/.test(token);
    if (depth === 0) handTo(of(FOOT));
    [end, last] = [index + token.length, token];
  }
  handTo(of(FOOT));
}

/** Lays the sheet out as people write one: a member, or a field, on each line, with its comments above. */
export function fileOf(sheet) {
  const line = value => JSON.stringify(value, null, 1).replace(/,\n */g, ', ').replace(/\n */g, '');
  const above = (comments = [], indent = '') => comments.map(comment => `${indent}${comment}\n`).join('');
  const fields = () => `[\n${sheet.fields.map(field => `${above(field[COMMENTS], '    ')}    ${line(field)}`).join(',\n')}\n  ]`;
  const members = Object.entries(sheet).filter(([, value]) => value !== undefined).map(([name, value]) =>
    `${above(sheet[COMMENTS]?.get(name), '  ')}  ${JSON.stringify(name)}: ${name === 'fields' ? fields() : line(value)}`);
  return `${above(sheet[COMMENTS]?.get(HEAD))}{\n${members.join(',\n')}\n}\n${above(sheet[COMMENTS]?.get(FOOT))}`;
}
