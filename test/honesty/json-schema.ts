import { readFileSync } from 'node:fs';
import type { Ajv } from 'ajv';
import addFormats from 'ajv-formats';

export const readInstalled = (path: string) => readFileSync(new URL(`node_modules/${path}`, import.meta.url), 'utf8');

export const AJV_OPTIONS = { strict: false, allErrors: true, inlineRefs: false, logger: false } as const;

/** Returns a function that lists how a value breaks one of the document's schemas. */
export function checkerFor(ajv: Ajv, { components: { schemas } }) {
  addFormats(ajv);
  // The address that GitHub gives an App has `[bot]` in it, which the standard format does not allow.
  ajv.addFormat('email', /^[^@\s]+@[^@\s]+$/);
  ajv.addSchema({ components: { schemas } }, 'github');
  const compiled = new Map();
  return (schema: object, value: unknown): string[] => {
    if (!compiled.has(schema)) {
      compiled.set(schema, ajv.compile(JSON.parse(JSON.stringify(schema).replaceAll('"#/', '"github#/'))));
    }
    const validate = compiled.get(schema);
    return validate(value)
      ? []
      : validate.errors.map(({ instancePath, message }) => `${instancePath || '/'} ${message}`);
  };
}
