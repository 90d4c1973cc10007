import type { Command } from 'commander';
import type { LocalOptions } from '../local-stack/local.js';

export function local(program: Command): void {
  program
    .command('local')
    .summary('run Drover against a local GitHub and a scripted model')
    .description(
      'Run a local GitHub with a sample repository, a scripted model, Temporal, the gateway, a worker and the ' +
        'console, on free ports, until Ctrl-C. It ignores your GitHub, Temporal and model settings.',
    )
    .option('--data-dir <dir>', 'keep the stack’s files here, not in a temporary folder')
    .option('--no-worker', 'start no worker, so that you can run `drover worker` yourself')
    .option('--json', 'print one line of JSON when it is ready: addresses, tokens and settings')
    .action(async (options: LocalOptions) => (await import('../local-stack/local.js')).runLocal(options));
}
