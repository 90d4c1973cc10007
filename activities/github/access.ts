import { LRUCache } from 'lru-cache';
import { SECOND } from '../../domain/duration.js';
import { unless } from './errors.js';
import type { Api } from './github.js';

/** Who can write to a repository. `author_association` cannot say: it is wrong in both directions. */
export class Access {
  /** Only a yes is remembered, and briefly, to spare the several reads that follow one event. */
  private readonly recent = new LRUCache<string, true>({ max: 10_000, ttl: 10 * SECOND });

  async writersAmong(api: Api, logins: string[]): Promise<string[]> {
    const answers = await Promise.all(logins.map((login) => this.canWrite(api, login)));
    return logins.filter((_, index) => answers[index]);
  }

  private async canWrite({ octokit, at, repo }: Api, username: string): Promise<boolean> {
    const key = `${repo.id} ${username}`;
    if (this.recent.has(key)) return true;
    const reply = await unless(
      [404],
      octokit.request('GET /repos/{owner}/{repo}/collaborators/{username}/permission', { ...at, username }),
    );
    const writes = ['admin', 'write'].includes(reply?.data.permission ?? '');
    if (writes) this.recent.set(key, true);
    return writes;
  }
}
