// Writes the policy's JSON Schema to the file that it is given. A key that docs/policy.md lacks is an error.
import { readFileSync, writeFileSync } from 'node:fs';
import { z } from 'zod';
import { policySchema } from '../dist/domain/policy.js';

const reference = readFileSync(new URL('../docs/policy.md', import.meta.url), 'utf8');
const meanings = new Map(
  [...reference.matchAll(/^\| `([\w.*]+)` +\|[^|]+\| (.+?) +\|\r?$/gm)].map(([, ...row]) => row),
);
const unused = new Set(meanings.keys());

const generated = z.toJSONSchema(policySchema, { io: 'input', target: 'draft-7' });
const schema = { title: 'Drover’s policy, .github/drover.yml', ...describe(generated, []) };
if (unused.size > 0) throw new Error(`docs/policy.md describes what is not a key: ${[...unused].join(', ')}`);
writeFileSync(process.argv[2], `${JSON.stringify(schema, null, 2)}\n`);

function describe(shape, path) {
  if (shape.properties) {
    const entries = Object.entries(shape.properties).map(([key, inner]) => [key, describe(inner, [...path, key])]);
    return { ...shape, type: ['object', 'null'], properties: Object.fromEntries(entries) };
  }
  const key = path.join('.').replace(/^agents\.\w+/, 'agents.*');
  if (!meanings.has(key)) throw new Error(`docs/policy.md has no row for ${key}`);
  unused.delete(key);
  return { description: meanings.get(key), ...asWritten(shape) };
}

/** A list may be one entry with no brackets, or be left empty. */
function asWritten(shape) {
  if (shape.anyOf) return { ...shape, anyOf: shape.anyOf.map(asWritten) };
  return shape.type === 'array' ? { anyOf: [shape, shape.items, { type: 'null' }] } : shape;
}
