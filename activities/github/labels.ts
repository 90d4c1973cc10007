import { hasName } from '../../domain/labels.js';
import { unless } from './errors.js';
import type { Api } from './github.js';

/** Makes sure that, of the `managed` labels, exactly the `wanted` ones are on. Others are left alone. */
export async function setLabels(api: Api, issue_number: number, wanted: string[], managed: string[]): Promise<void> {
  const { octokit, at } = api;
  const { data } =
    wanted.length > 0
      ? await octokit.request('POST /repos/{owner}/{repo}/issues/{issue_number}/labels', {
          ...at,
          issue_number,
          labels: wanted,
        })
      : await octokit.request('GET /repos/{owner}/{repo}/issues/{issue_number}/labels', {
          ...at,
          issue_number,
          per_page: 100,
        });
  const unwanted = data.filter(({ name }) => hasName(managed, name) && !hasName(wanted, name));
  for (const { name } of unwanted) {
    await unless(
      [404],
      octokit.request('DELETE /repos/{owner}/{repo}/issues/{issue_number}/labels/{name}', {
        ...at,
        issue_number,
        name,
      }),
    );
  }
}
