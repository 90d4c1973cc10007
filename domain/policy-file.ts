import { type Document, isMap, isScalar, isSeq, LineCounter, parseDocument, visit } from 'yaml';
import type { z } from 'zod';
import { type Policy, policySchema } from './policy.js';

export const POLICY_PATHS = ['.github/drover.yml', '.github/drover.yaml'] as const;

const MAX_LENGTH = 64 * 1024;
const MAX_MISTAKES = 10;

export interface PolicyFile {
  path: string;
  /** Null when GitHub takes the file for binary, as it does UTF-16. */
  text: string | null;
}

/** With a problem, `policy` holds the defaults. They serve to report the problem, and no work runs under them. */
export interface PolicyReading {
  policy: Policy;
  problem: string | null;
}

export function readPolicy(files: PolicyFile[]): PolicyReading {
  const [file = { path: POLICY_PATHS[0], text: '' }, second] = files;
  if (second) return mistaken(`Both ${file.path} and ${second.path} exist. Keep one.`);
  if (file.text === null || file.text.includes('\0')) return mistaken(`${file.path} is not UTF-8. Save it as UTF-8.`);
  if (file.text.length > MAX_LENGTH) return mistaken(`${file.path} is larger than 64 KiB.`);

  const lineCounter = new LineCounter();
  const document = parseDocument(file.text, { lineCounter, prettyErrors: false, merge: true });
  const at = (offset: number): string => `${file.path} line ${lineCounter.linePos(offset).line}`;
  const [syntax] = document.errors;
  if (syntax) return mistaken(`${at(syntax.pos[0])}: ${syntax.message}`);

  let value: unknown;
  try {
    value = withoutEmptyKeys(document).toJS() ?? {};
  } catch (error) {
    return mistaken(`${file.path}: ${(error as Error).message}. Put quotes around a pattern that starts with *.`);
  }
  const parsed = policySchema.safeParse(value);
  if (parsed.success) return { policy: parsed.data, problem: null };
  const mistakes = parsed.error.issues.flatMap(explain).slice(0, MAX_MISTAKES);
  return mistaken(
    mistakes
      .map(({ path, message }) => `${at(offsetOf(document, path))}: ${path.join('.') || 'the file'}: ${message}`)
      .join('\n'),
  );
}

function mistaken(problem: string): PolicyReading {
  return { policy: policySchema.parse({}), problem };
}

/** A known section whose lines are all commented out is as good as absent. */
function withoutEmptyKeys(document: Document): Document {
  const known = new Set([...Object.keys(policySchema.shape), ...Object.keys(policySchema.parse({}).agents)]);
  visit(document, {
    Pair: (_, { key, value }) =>
      isScalar(key) && known.has(String(key.value)) && isScalar(value) && value.source === '' && value.value === null
        ? visit.REMOVE
        : undefined,
  });
  return document;
}

function explain(issue: z.core.$ZodIssue): { path: PropertyKey[]; message: string }[] {
  if (issue.code !== 'unrecognized_keys') return [issue];
  const defaults = issue.path.reduce<unknown>(
    (section, key) => (section as Record<PropertyKey, unknown> | null)?.[key],
    policySchema.parse({}),
  );
  const message = `unknown key; the keys here are ${Object.keys(defaults ?? {}).join(', ')}`;
  return issue.keys.map((key) => ({ path: [...issue.path, key], message }));
}

/** Where the deepest part of the path that the file has begins. */
function offsetOf(document: Document, path: PropertyKey[]): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const step of path) {
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step) : undefined;
    const found: unknown = isSeq(node) ? node.items[Number(step)] : pair?.key;
    offset = (found as { range?: number[] } | undefined)?.range?.[0] ?? offset;
    node = pair ? pair.value : found;
  }
  return offset;
}
