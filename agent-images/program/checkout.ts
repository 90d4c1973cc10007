// The working tree: made from the bundle that came in, and turned into the bundle that goes out.
import { appendFile, mkdir, readdir, readFile, rm, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type CheckoutSpec, RUN_FILES } from '../../domain/run-spec.js';
import type { Folders } from './folders.js';
import { Git } from './git.js';
import { dropBrokerUrls } from './package-managers.js';

const RESULT_REF = 'refs/drover/result';

export class Checkout {
  /** Tracked files as `setup` changed them. Unless the agent changes one further, it is no part of the work. */
  private readonly changedBySetup = new Map<string, string | null>();

  private constructor(
    private readonly git: Git,
    private readonly gitDir: string,
    private readonly spec: CheckoutSpec,
    private readonly origin: { head: string; base: string; config: string },
  ) {}

  /** No filter or submodule is configured, so LFS pointers and submodule entries stay as they are. */
  static async create(folders: Folders, spec: CheckoutSpec, signal: AbortSignal): Promise<Checkout> {
    const git = new Git(folders.work);
    const gitDir = join(folders.work, '.git');
    await git.run(['init', '--quiet', '--template=', `--initial-branch=${spec.branch}`]);
    await git.run(['config', 'user.name', spec.committer.name]);
    await git.run(['config', 'user.email', spec.committer.email]);
    // The base branch's history comes packed and indexed, and is read where it lies.
    for (const file of (await readdir(folders.in)).filter((name) => name.startsWith('pack-')))
      await symlink(join(folders.in, file), join(gitDir, 'objects/pack', file));
    const refs = await git.run(['bundle', 'unbundle', join(folders.in, RUN_FILES.checkout)], { signal });
    const [head, base] = ['head', 'base'].map(
      (name) => new RegExp(`^(\\w+) refs/drover/${name}$`, 'm').exec(refs)?.[1],
    );
    if (!head || !base) throw new Error('The checkout’s bundle lacks refs/drover/head or refs/drover/base.');

    await git.run(['update-ref', `refs/remotes/origin/${spec.baseBranch}`, base]);
    await git.run(['-c', 'checkout.workers=0', 'reset', '--quiet', '--hard', head], { signal });
    await mkdir(join(gitDir, 'info'), { recursive: true });
    return new Checkout(git, gitDir, spec, { head, base, config: await readFile(join(gitDir, 'config'), 'utf8') });
  }

  /** Returns the paths that conflict, which are left in the tree. */
  async mergeBase(): Promise<string[]> {
    const { baseBranch } = this.spec;
    try {
      await this.git.run(['merge', '--quiet', '-m', `Merge ${baseBranch}`, `origin/${baseBranch}`]);
      return [];
    } catch (error) {
      const conflicts = await this.git.list(['diff', '-z', '--name-only', '--diff-filter=U']);
      if (conflicts.length === 0) throw error;
      return conflicts;
    }
  }

  async discardChanges(): Promise<void> {
    await this.git.run(['reset', '--quiet', '--hard']);
    this.changedBySetup.clear();
  }

  async setAsideSetup(): Promise<void> {
    await this.ignoreNewFiles();
    for (const path of await this.git.list(['diff', '-z', '--name-only'])) {
      this.changedBySetup.set(path, await this.git.ask(['hash-object', '--', path]));
    }
  }

  /** Keeps what a build left behind out of the commit, in a repository that does not ignore it. */
  async ignoreNewFiles(): Promise<void> {
    const others = ['ls-files', '-z', '--others', '--exclude-standard', '--directory', '--no-empty-directory'];
    const patterns = (await this.git.list(others)).map((path) => `\n/${path.replace(/[\\*?[ ]/g, '\\$&')}`);
    await appendFile(join(this.gitDir, 'info/exclude'), `${patterns.join('')}\n`);
  }

  /** Stages all of the work, and returns its tree. */
  async stage(): Promise<string> {
    // The agent may have been killed in the middle of a git command, or have changed git's settings.
    for (const name of ['index.lock', 'config']) await rm(join(this.gitDir, name), { recursive: true, force: true });
    await writeFile(join(this.gitDir, 'config'), this.origin.config).catch(() => {
      throw new Error('The agent removed the checkout’s .git folder, so its work could not be collected.');
    });
    await this.git.run(['add', '--all']);
    for (const [path, blob] of this.changedBySetup) {
      if (blob === (await this.git.ask(['hash-object', '--', path]))) await this.git.run(['reset', '-q', '--', path]);
    }
    for (const path of await this.git.list([
      'diff',
      '-z',
      '--cached',
      '--name-only',
      '--no-renames',
      this.origin.head,
    ])) {
      if (await dropBrokerUrls(join(this.gitDir, '..', path))) await this.git.run(['add', '--force', '--', path]);
    }
    return this.git.run(['write-tree']);
  }

  async differsFromHead(tree: string): Promise<boolean> {
    return tree !== (await this.treeOf(this.origin.head));
  }

  /** The files that still hold the markers of a merge of the base. */
  unsettled(tree: string): Promise<string[]> {
    return this.git.list(['diff', '-z', '--name-only', '-G^>>>>>>> origin/', this.origin.base, tree]);
  }

  /** Writes nothing, and returns false, if nothing changed. */
  async bundle(file: string): Promise<boolean> {
    const { head, base } = this.origin;
    const result = await this.commit(await this.stage());
    if (result === head) return false;
    // A result that is the base itself still needs a bundle, and git refuses to write an empty one.
    const known = (await this.git.contains(base, result)) ? [head] : [head, base];
    await this.git.run(['update-ref', RESULT_REF, result]);
    await this.git.run(['bundle', 'create', '--quiet', file, RESULT_REF, ...known.map((sha) => `^${sha}`)]);
    return true;
  }

  private async commit(tree: string): Promise<string> {
    const [first, ...merged] = await this.parents();
    if (merged.length === 0 && tree === (await this.treeOf(first))) return first;
    const parents = [first, ...merged].flatMap((sha) => ['-p', sha]);
    return this.git.run(['commit-tree', tree, ...parents], { input: this.spec.commitMessage });
  }

  /**
   * What was pushed is never rewritten. After an amend or a rebase the agent's tree becomes one commit on top of the
   * old head, and a merge if the agent took in more of the base.
   */
  private async parents(): Promise<[string, ...string[]]> {
    const { head, base } = this.origin;
    const tip = (await this.git.ask(['rev-parse', '--verify', 'HEAD^{commit}'])) ?? head;
    const first = (await this.git.contains(tip, head)) ? tip : head;
    const merging = await this.git.ask(['rev-parse', '--verify', 'MERGE_HEAD^{commit}']);
    const taken = merging ?? (first === tip ? null : await this.git.ask(['merge-base', tip, base]));
    return taken && !(await this.git.contains(first, taken)) ? [first, taken] : [first];
  }

  private treeOf(commit: string): Promise<string> {
    return this.git.run(['rev-parse', `${commit}^{tree}`]);
  }
}
