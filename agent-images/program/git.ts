import { execFile } from 'node:child_process';

/** Hooks and settings that an agent or `setup` left must not change or block what is collected. */
const SETTINGS = ['core.hooksPath=/dev/null', 'core.fsmonitor=false', 'commit.gpgSign=false', 'gc.auto=0'];

export class Git {
  constructor(private readonly folder: string) {}

  run(args: string[], options: { input?: string; signal?: AbortSignal } = {}): Promise<string> {
    const { input = '', signal } = options;
    const env = {
      PATH: process.env.PATH,
      GIT_CONFIG_GLOBAL: '/dev/null',
      GIT_CONFIG_NOSYSTEM: '1',
      GIT_NO_REPLACE_OBJECTS: '1',
      GIT_LITERAL_PATHSPECS: '1',
    };
    return new Promise((resolve, reject) => {
      const all = [...SETTINGS.flatMap((setting) => ['-c', setting]), ...args];
      execFile('git', all, { cwd: this.folder, env, signal, maxBuffer: Infinity }, (error, stdout, stderr) => {
        if (signal?.aborted) reject(signal.reason as Error);
        else if (error) reject(new Error(`git ${args[0] ?? ''} failed: ${(stderr || stdout || error.message).trim()}`));
        else resolve(stdout.replace(/\n$/, ''));
      })
        .stdin?.on('error', () => undefined)
        .end(input);
    });
  }

  /** Null where git answers no. */
  ask(args: string[]): Promise<string | null> {
    return this.run(args).catch(() => null);
  }

  /** For a command that was given `-z`. */
  async list(args: string[]): Promise<string[]> {
    return (await this.run(args)).split('\0').filter(Boolean);
  }

  async contains(descendant: string, ancestor: string): Promise<boolean> {
    return (await this.ask(['merge-base', '--is-ancestor', ancestor, descendant])) !== null;
  }
}
