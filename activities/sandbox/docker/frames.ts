const HEADER = 8;
const STDOUT = 1;

/**
 * The standard output within a stream of the engine's, which frames each piece with its source and its length.
 * dockerode's own reader never pauses, so a fast sandbox could fill the worker's memory.
 */
export async function* stdoutOf(stream: NodeJS.ReadableStream): AsyncGenerator<Buffer> {
  let pending: Buffer = Buffer.alloc(0);
  for await (const chunk of stream) {
    pending = Buffer.concat([pending, chunk as Buffer]);
    const pieces: Buffer[] = [];
    while (pending.length >= HEADER) {
      const end = HEADER + pending.readUInt32BE(4);
      if (pending.length < end) break;
      if (pending[0] === STDOUT) pieces.push(pending.subarray(HEADER, end));
      pending = pending.subarray(end);
    }
    if (pieces.length > 0) yield Buffer.concat(pieces);
  }
}
