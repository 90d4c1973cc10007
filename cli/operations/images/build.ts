import { ensureImage, findImage } from '../../../activities/sandbox/images.js';
import { STACKS } from '../../../domain/stacks.js';
import { SettingsError } from '../../settings/settings-error.js';
import type { Settings } from '../../settings/settings.js';
import { engineOf } from './engine.js';

export interface BuiltImage {
  stack: string;
  image: string;
  alreadyPresent: boolean;
}

/** Builds Drover's stacks and pulls the operator's. With none named, all of them. */
export async function buildImages(
  settings: Settings,
  named: string[],
  onProgress: (line: string) => void,
): Promise<BuiltImage[]> {
  const { images } = settings.sandbox;
  const known = [...new Set([...STACKS, ...Object.keys(images.images ?? {})])];
  const unknown = named.find((stack) => !known.includes(stack));
  if (unknown !== undefined)
    throw new SettingsError(`There is no stack “${unknown}”. Choose from: ${known.join(', ')}.`);

  const engine = await engineOf(settings);
  const built: BuiltImage[] = [];
  // In this order a parent comes before what is built on it.
  for (const stack of known.filter((each) => named.length === 0 || named.includes(each))) {
    const { image, present } = await findImage(engine, stack, images);
    await ensureImage(engine, stack, { ...images, onProgress });
    built.push({ stack, image, alreadyPresent: present });
  }
  return built;
}
