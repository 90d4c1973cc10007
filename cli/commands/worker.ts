import type { Command } from 'commander';

export function worker(program: Command): void {
  program
    .command('worker')
    .description('run workflows, GitHub calls and agents against an existing Temporal')
    .action(async () => (await import('../services/serve.js')).serveWorker());
}
