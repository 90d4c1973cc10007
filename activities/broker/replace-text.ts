export type Replacement = [found: string, replacement: string];

/** Replaces text in a stream of bytes, also where it is split between chunks. It delays only what may be such a start. */
export async function* replaceText(
  source: AsyncIterable<Uint8Array>,
  [found, replacement]: Replacement,
): AsyncGenerator<Uint8Array> {
  // Latin-1 maps bytes to characters one to one, so everything else passes unchanged.
  let held = '';
  for await (const chunk of source) {
    const pieces = (held + Buffer.from(chunk).toString('latin1')).split(found);
    const last = pieces.pop() ?? '';
    let safe = Math.max(0, last.length - found.length + 1);
    while (!found.startsWith(last.slice(safe))) safe++;
    held = last.slice(safe);
    yield Buffer.from([...pieces, last.slice(0, safe)].join(replacement), 'latin1');
  }
  yield Buffer.from(held, 'latin1');
}
