import type { Command } from 'commander';

export function gateway(program: Command): void {
  program
    .command('gateway')
    .description('receive GitHub’s webhooks and pass them on to Temporal')
    .action(async () => (await import('../services/serve.js')).serveGateway());
}
