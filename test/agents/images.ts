// Drover's images, as a test reaches them from outside a run.
import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { ensureImage } from '../../activities/sandbox/images.js';
import { engine } from '../support/sandboxes.js';
import { IMAGES } from './driver.js';

export async function imageOf(stack: string, options = {}) {
  return (await ensureImage(engine, stack, { ...IMAGES, onProgress: () => {}, ...options })).image;
}

/** With no command, this runs the image's own. */
export async function runInImage(stack: string, command: string[] = [], options = {}) {
  const output = new PassThrough();
  const printed = text(output);
  const [{ StatusCode }, container] = await engine.run(await imageOf(stack), command, output, options);
  onTestFinished(() => container.remove({ v: true }));
  return { code: StatusCode, printed: await printed, container };
}
