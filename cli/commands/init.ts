import type { Command } from 'commander';
import type { InitResult, Recipe } from '../operations/init/init.js';
import type { Trial } from '../operations/init/trial.js';
import { print, printJson, tell } from '../render/output.js';

interface Flags extends Partial<Recipe> {
  try: boolean;
  json?: boolean;
}

const HELP = `
It uses the last commit, and calls neither GitHub nor a model. A policy that exists is tried, and never changed.

Examples:
  drover init ../shop
  drover init --setup 'make deps' --verify 'make lint' --verify 'make test'`;

export function init(program: Command): void {
  const collect = (command: string, earlier: string[] = []): string[] =>
    [...earlier, command].filter((it) => it.trim());
  program
    .command('init')
    .description('try a repository’s commands in a sandbox, and write its policy file')
    .argument('[folder]', 'a clone of the repository', '.')
    .option('--stack <name>', 'use this stack, not the detected one')
    .option('--setup <command>', 'use this to install dependencies; may be repeated', collect)
    .option('--verify <command>', 'use this to check a change; may be repeated', collect)
    .option('--no-try', 'write the policy without trying the commands')
    .option('--json', 'print the result as JSON')
    .addHelpText('after', HELP)
    .action(run);
}

async function run(folder: string, { try: tryCommands, json, ...given }: Flags): Promise<void> {
  const [{ initialise }, { loadSettings }, { catchInterruption }] = await Promise.all([
    import('../operations/init/init.js'),
    import('../settings/settings.js'),
    import('../services/interruption.js'),
  ]);
  const { signal } = catchInterruption();
  try {
    const result = await initialise(loadSettings(), { folder, given, tryCommands, signal, onProgress: tell });
    if (json) printJson(result);
    else print(describe(result));
    if (!result.ok) process.exitCode = 1;
  } catch (error) {
    if (!signal.aborted) throw error;
    tell('Stopped. Nothing was written.');
    process.exitCode = 1;
  }
}

function describe({ stack, setup, verify, trial, file, policy }: InitResult): string {
  const outcome = (index: number): string => {
    const tried = trial?.commands[index];
    return tried ? (tried.passed ? 'passed' : 'FAILED') : 'not tried';
  };
  const closing = {
    written: `Wrote ${file}. It takes effect once it is on the default branch.`,
    kept: `${file} exists, and was left as it is.`,
    'not-written': 'No policy was written. Mend the above and run this again, or name other commands: see --help.',
  };
  return [
    `${trial ? '\n' : ''}Stack   ${stack}`,
    `Setup   ${setup.join('; ') || 'nothing to do'}`,
    ...verify.map((command, index) => `Verify  ${command}: ${outcome(index)}`),
    ...(verify.length === 0 ? ['Verify  no command, so only CI checks a change'] : []),
    ...(trial ? remarksOn(trial) : []),
    `\n${closing[policy]}`,
  ].join('\n');
}

function* remarksOn({ ending, refusedHosts, allowedHosts }: Trial): Generator<string> {
  if (ending.kind !== 'completed') {
    yield `\nThe trial ended early: ${ending.kind.replaceAll('-', ' ')}.${'detail' in ending ? `\n${ending.detail}` : ''}`;
  }
  if (refusedHosts.length > 0) {
    yield `\nThe commands asked for hosts that are not allowed: ${refusedHosts.join(', ')}`;
    yield 'An agent can send code to any host that you allow. To allow these, set in Drover’s .env:';
    yield `  DROVER_ALLOW_HOSTS=${[...allowedHosts, ...refusedHosts].join(',')}`;
  }
}
