import type { Command } from 'commander';
import { STACKS } from '../../domain/stacks.js';
import { print, printJson, tell } from '../render/output.js';

export function images(program: Command): void {
  program
    .command('images')
    .description('manage the Docker images that agents run in')
    .command('build')
    .description('build the images now, so that the first run need not')
    .argument('[stacks...]', `${STACKS.join(', ')}, or a name in DROVER_IMAGES (default: all)`)
    .option('--json', 'print the images as JSON')
    .action(async (stacks: string[], { json }: { json?: boolean }) => {
      const [{ buildImages }, { loadSettings }] = await Promise.all([
        import('../operations/images/build.js'),
        import('../settings/settings.js'),
      ]);
      const built = await buildImages(loadSettings(), stacks, tell);
      if (json) printJson(built);
      else for (const it of built) print(`${it.stack}: ${it.image}${it.alreadyPresent ? ' was here already' : ''}`);
    });
}
