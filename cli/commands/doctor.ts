import type { Command } from 'commander';
import type { Diagnosis } from '../operations/doctor/doctor.js';
import { print, printJson, tell } from '../render/output.js';

const MARKS = { ok: 'ok  ', warning: 'warn', failure: 'FAIL' };
const HEADINGS = new Map([
  ['machine', 'This machine'],
  ['github', 'GitHub'],
]);

export function doctor(program: Command): void {
  program
    .command('doctor')
    .description('check everything that the loop depends on, and say how to mend it')
    .argument('[repositories...]', 'owner/repo or a GitHub URL (default: all that Drover serves)')
    .option('--json', 'print the findings as JSON')
    .addHelpText(
      'after',
      '\nIt changes nothing on GitHub and spends nothing. It exits with 1 if a check fails; a warning is not a failure.',
    )
    .action(async (targets: string[], { json }: { json?: boolean }) => {
      const [{ diagnose }, { parseRepository }, { loadSettings }] = await Promise.all([
        import('../operations/doctor/doctor.js'),
        import('../operations/target.js'),
        import('../settings/settings.js'),
      ]);
      const names = targets.map((target) => parseRepository(target));
      const diagnosis = await diagnose(loadSettings(), names, tell);
      if (json) printJson(diagnosis);
      else print(describe(diagnosis));
      if (!diagnosis.ok) process.exitCode = 1;
    });
}

function describe({ ok, findings }: Diagnosis): string {
  const width = Math.max(...findings.map(({ check }) => check.length));
  const lines = findings.map((finding, index) => {
    const { about, level, check, says } = finding;
    const heading = about === findings[index - 1]?.about ? '' : `\n${HEADINGS.get(about) ?? about}\n`;
    const start = `  ${MARKS[level]}  ${check.padEnd(width)}  `;
    const text = finding.level === 'ok' ? says : `${says}\n→ ${finding.fix}`;
    return heading + start + text.replaceAll('\n', `\n${' '.repeat(start.length)}`);
  });
  const count = (level: string): string => {
    const { length } = findings.filter((finding) => finding.level === level);
    return `${length} ${level}${length === 1 ? '' : 's'}`;
  };
  return `${lines.join('\n').trimStart()}\n\n${ok ? 'Ready' : 'Not ready'}: ${count('failure')}, ${count('warning')}.`;
}
