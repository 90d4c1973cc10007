import type { Command } from 'commander';

export function start(program: Command): void {
  program
    .command('start')
    .summary('run Drover against GitHub')
    .description(
      'Run a worker and the console until Ctrl-C, and the gateway too if DROVER_WEBHOOK_SECRET is set. Without it, ' +
        'Drover polls. Temporal is embedded unless TEMPORAL_ADDRESS is set. Settings come from the environment and .env.',
    )
    .addHelpText(
      'after',
      '\nExample:\n  DROVER_GITHUB_TOKEN=… ANTHROPIC_API_KEY=… DROVER_REPOS=owner/name drover start',
    )
    .action(async () => (await import('../services/start.js')).startEverything());
}
