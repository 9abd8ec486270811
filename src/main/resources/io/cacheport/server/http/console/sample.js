// A message that fits a sheet, to start from.

const VALUES = {
  string: '"text"', boolean: 'true', short: '1', int: '42', long: '42', float: '1.5', double: '1.5',
  decimal: '19.90', date: '"2027-01-31"', timestamp: '"2027-01-31T12:00:00Z"', json: '{"any": "JSON"}',
  xml: '"<any>XML</any>"', ip: '"192.0.2.7"',
};

/** Leaves out computed fields, as a write that gives one computes nothing, unless there is no other data. */
export function sample(sheet) {
  if (sheet.kind === 'documents') return '{"any": "document"}';
  const plain = sheet.fields.filter(field => !field.compute);
  const fields = plain.some(field => !field.key) ? plain : sheet.fields;
  return `{\n${fields.map(field => `  ${JSON.stringify(field.name)}: ${VALUES[field.type]}`).join(',\n')}\n}`;
}
