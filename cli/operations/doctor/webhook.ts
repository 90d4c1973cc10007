import { isRefusal } from '../../../activities/github/errors.js';
import { formatDuration } from '../../../domain/duration.js';
import type { Settings } from '../../settings/settings.js';
import { NEEDED_EVENTS } from '../setup/manifest.js';
import type { App } from './apps.js';
import { attempt, failure, type Finding, ok, REACH_GITHUB, warning } from './finding.js';

const CHECK = 'Webhook';

/** GitHub sends these during `drover setup`, before any gateway can know the secret. */
const SETUP_EVENTS = ['ping', 'installation', 'installation_repositories'];

interface Delivery {
  event: string;
  guid: string;
  status: string;
  status_code: number;
  delivered_at: string;
}

/** `app` is the orchestrator. With a token there is none. */
export function checkWebhook({ webhook, pollIntervalMs }: Settings, app: App | undefined): Promise<Finding[]> {
  const polling = `Drover polls every ${formatDuration(pollIntervalMs)}.`;
  return attempt(CHECK, REACH_GITHUB, async () => {
    const hook = app && (await readHook(app));
    if (!hook && !webhook.secret) return [ok(CHECK, `There is none. ${polling}`)];
    if (!app) {
      const says = 'Only an App’s deliveries can be checked from here.';
      return [warning(CHECK, says, 'See Settings, Webhooks in each repository.')];
    }
    if (!hook) {
      const says = `DROVER_WEBHOOK_SECRET is set, but ${app.slug} has no webhook. ${polling}`;
      return [warning(CHECK, says, 'Add one, or remove the secret.')];
    }
    const settings = `in the settings of ${app.slug}`;
    const sameSecret = `Put the same secret in DROVER_WEBHOOK_SECRET and ${settings}.`;
    if (!webhook.secret)
      return [warning(CHECK, `Without DROVER_WEBHOOK_SECRET, deliveries go unheard. ${polling}`, sameSecret)];
    if (!hook.secret) return [failure(CHECK, 'GitHub does not sign its deliveries, so they are refused.', sameSecret)];

    const unheard = NEEDED_EVENTS.filter((event) => !app.events.includes(event));
    // The filter for failures is not known to cover a refused connection, so all are listed.
    const { data } = await app.octokit.request('GET /app/hook/deliveries', { per_page: 50 });
    const deliveries = data.filter(({ event }) => !SETUP_EVENTS.includes(event));
    const late = `${app.slug} does not subscribe to ${unheard.join(', ')}, so only polling notices those.`;
    return [
      judgeDeliveries(deliveries, sameSecret, URL.parse(hook.url ?? '')?.host ?? 'the webhook’s URL'),
      ...(unheard.length > 0 ? [warning(CHECK, late, `Tick them under “Permissions & events” ${settings}.`)] : []),
    ];
  });
}

async function readHook({ octokit }: App): Promise<{ url?: string; secret?: string } | null> {
  try {
    const { data } = await octokit.request('GET /app/hook/config');
    return data.url ? data : null;
  } catch (error) {
    if (isRefusal((error as Error).cause, 404)) return null;
    throw error;
  }
}

/** Newest first. The newest says how things are now, and a redelivery that arrived makes up for its first try. */
function judgeDeliveries(deliveries: Delivery[], sameSecret: string, host: string): Finding {
  const arrived = ({ status_code: code }: Delivery): boolean => code >= 200 && code < 300;
  const [newest] = deliveries;
  if (!newest) return ok(CHECK, `It points to ${host}. No recent event has tried it.`);
  if (!arrived(newest)) {
    const fixes: Partial<Record<number, string>> = {
      401: sameSecret,
      503: 'The gateway cannot reach Temporal, or a proxy cannot reach the gateway. See their logs.',
    };
    const fix = fixes[newest.status_code] ?? `Run \`drover start\`, and see that ${host} leads to DROVER_WEBHOOK_PORT.`;
    const says = `The newest delivery, at ${newest.delivered_at}, failed: ${newest.status}.`;
    return failure(CHECK, says, `${fix} Then comment on any issue, and ask again.`);
  }
  const events = new Set(deliveries.map(({ guid }) => guid)).size;
  const lost = events - new Set(deliveries.filter(arrived).map(({ guid }) => guid)).size;
  return ok(
    CHECK,
    lost === 0
      ? `All of the last ${events} events reached ${host}.`
      : `The newest event reached ${host}. ${lost} of the last ${events} did not, and are left to polling.`,
  );
}
