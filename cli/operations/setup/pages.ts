// What the browser shows between its visits to GitHub.
import { type Role, ROLES } from '../../../activities/github/jobs.js';
import type { CreatedApps } from './draft.js';
import { creationPage, type Manifest, manifestOf, type Plan, PURPOSES } from './manifest.js';

const escape = (text: string): string => text.replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);

const STYLE = `
  :root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif }
  body { max-width: 42rem; margin: 3rem auto; padding: 0 1rem }
  header { color: GrayText }
  form { border: 1px solid GrayText; border-radius: 8px; padding: 0 1rem 1rem; margin: 1rem 0 }
  button { font: inherit; padding: 0.4rem 1rem; cursor: pointer }
  code { white-space: nowrap }
  li { margin: 0.5rem 0 }`;

function page(step: string, title: string, content: string): string {
  return `<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Drover setup</title><style>${STYLE}</style>
<header>Drover setup${step}</header><h1>${title}</h1>
${content}</html>`;
}

export function createPage(role: Role, plan: Plan, redirectUrl: string, state: string): string {
  const form = (explanation: string, label: string, choice: Partial<Plan> = {}): string => {
    const manifest = manifestOf(role, { ...plan, ...choice }, redirectUrl);
    return `<form method="post" action="${escape(`${creationPage(plan)}?state=${state}`)}">
      ${explanation}${summaryOf(manifest)}
      <input type="hidden" name="manifest" value="${escape(JSON.stringify(manifest))}"><button>${label}</button></form>`;
  };
  const choices = [
    form(
      `<h2>Its approval is advice</h2><p>The review shows as approved, but a branch rule that asks for an approval still
      waits for a person. Its threads stay open until a person resolves them.`,
      'Create it with read access',
    ),
    form(
      `<h2>Its approval counts</h2><p>It satisfies a rule that asks for one approval, so code can reach your base branch
      that no person has read. It also resolves the threads that it has verified. Drover never pushes with this App, but
      whoever holds its key could.`,
      'Create it with write access',
      { countApprovals: true },
    ),
  ];
  const body =
    role === 'review'
      ? `<p>This is the one real choice. GitHub counts an App’s approval toward branch rules, and lets it resolve threads,
        only if it has <code>contents: write</code>. You can change it later in the App’s settings.${choices.join('')}`
      : form('', 'Create it on GitHub');
  const owner = plan.org
    ? `It will belong to the organisation <b>${escape(plan.org)}</b>.`
    : `It will belong to your own account, and can be installed only on that account’s repositories. For an
      organisation’s, stop this setup and run <code>drover setup --org NAME</code>.`;
  const step = `, step ${ROLES.indexOf(role) + 1} of 4`;
  return page(step, `Create the ${role} App`, `<p>${PURPOSES[role]} ${owner} GitHub lets you rename it.${body}`);
}

function summaryOf({ default_permissions: permissions, hook_attributes: hook }: Manifest): string {
  const listed = Object.entries(permissions).map(([name, level]) => `<code>${name}: ${level}</code>`);
  return `<p>Permissions: ${listed.join(', ')}.<p>Webhook: ${hook ? escape(hook.url) : 'none'}.`;
}

export function installPage(apps: CreatedApps): string {
  const links = ROLES.map((role) => apps[role]).map(
    ({ page: url, slug }) =>
      `<li><a target="_blank" href="${escape(url)}/installations/new">Install ${escape(slug)}</a>`,
  );
  return page(
    ', step 4 of 4',
    'Install the three Apps',
    `<p>Give all three the same repositories. Each link opens a new tab.<ol>${links.join('')}</ol>
    <p>The terminal carries on when all three are installed, and you can then close these tabs.`,
  );
}

export function problemPage(problem: string, state: string | null): string {
  const back = state ? `<p><a href="/?state=${state}">Back to the setup</a>` : '';
  return page('', 'That did not work', `<p role="alert">${escape(problem)}${back}`);
}
