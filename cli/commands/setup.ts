import { type Command, InvalidArgumentError } from 'commander';
import type { Plan } from '../operations/setup/manifest.js';
import type { SetupResult } from '../operations/setup/setup.js';
import { print, printJson, tell } from '../render/output.js';

interface Flags extends Partial<Pick<Plan, 'org' | 'webhookUrl' | 'allowMerge' | 'allowWorkflowEdits'>> {
  githubUrl?: string;
  labels?: boolean;
  port: number;
  open: boolean;
  json?: boolean;
}

const HELP = `
It writes .env and keys/ in this folder. Stop it at any time: running it again carries on.

Examples:
  drover setup                  Apps for your own account, which poll
  drover setup --org acme --webhook-url https://drover.acme.example/webhook
  drover setup --labels         only the labels, for a personal token or a new repository`;

export function setup(program: Command): void {
  program
    .command('setup')
    .description('create Drover’s three GitHub Apps in the browser, and its labels')
    .option('--org <name>', 'the organisation that owns the repositories (default: your own account)', organisation)
    .option('--github-url <url>', 'the address of your Enterprise Server', webUrl)
    .option('--webhook-url <url>', 'where GitHub can reach the gateway (default: none, and Drover polls)', webUrl)
    .option('--allow-merge', 'let the orchestrator App merge, for repositories that set merge.auto')
    .option('--allow-workflow-edits', 'let the dev App push changes to .github/workflows/')
    .option('--labels', 'create only the labels, with the identity in the settings')
    .option('--port <port>', 'the loopback port of the setup page; 0 is any free one', port, 0)
    .option('--no-open', 'print the page’s link without opening a browser')
    .option('--json', 'print the result as JSON')
    .addHelpText('after', HELP)
    .action(run);
}

async function run({ githubUrl, labels = false, port, open, json, ...wishes }: Flags): Promise<void> {
  const [{ AGAIN, setUp }, { apiOf }, { loadSettings }, { catchInterruption }, { openBrowser }] = await Promise.all([
    import('../operations/setup/setup.js'),
    import('../operations/setup/manifest.js'),
    import('../settings/settings.js'),
    import('../services/interruption.js'),
    import('../services/browser.js'),
  ]);
  const { signal } = catchInterruption();
  try {
    const result = await setUp(loadSettings(), {
      folder: process.cwd(),
      wishes: { ...wishes, ...(githubUrl && { apiUrl: apiOf(githubUrl) }) },
      labelsOnly: labels,
      port,
      signal,
      onProgress: tell,
      onPage(url) {
        tell(`Open this page in a browser that is signed in to GitHub:\n\n  ${url}\n`);
        if (open && process.stderr.isTTY) openBrowser(url);
      },
    });
    if (json) printJson(result);
    else print(describe(result));
  } catch (error) {
    if (!signal.aborted) throw error;
    tell(`Stopped. ${AGAIN}`);
    process.exitCode = 1;
  }
}

function describe({ repositories }: SetupResult): string {
  const lines = repositories.map(({ name, labelsCreated: count }) =>
    count === 0 ? `${name} has its labels already.` : `${name} has ${count} new label${count === 1 ? '' : 's'}.`,
  );
  return `${lines.join('\n')}\n\nNext, \`drover doctor\` says whether anything is missing, and \`drover start\` begins.`;
}

function organisation(text: string): string {
  const name = /^(?:https?:\/\/[^/]+\/(?:orgs\/)?|@)?([\w-]+)\/?$/.exec(text.trim())?.[1];
  if (name) return name;
  throw new InvalidArgumentError('Give the organisation’s name as it is in its URL, such as acme.');
}

function webUrl(text: string): string {
  if (/^https?:\/\//i.test(text) && URL.canParse(text)) return text;
  throw new InvalidArgumentError('Give a whole URL, beginning https://.');
}

function port(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('Give a number from 0 to 65535.');
}
