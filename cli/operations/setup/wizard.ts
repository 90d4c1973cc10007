// Drover's half of GitHub's App manifest flow: a loopback site that sends the browser there and takes it back.
import { randomBytes } from 'node:crypto';
import { Octokit } from '@octokit/core';
import express from 'express';
import pLimit from 'p-limit';
import { z } from 'zod';
import { type Role, ROLES } from '../../../activities/github/jobs.js';
import { API_VERSION, REQUEST_TIMEOUT } from '../../../activities/github/octokit.js';
import { listen, type Listening } from '../../services/listen.js';
import { type CreatedApp, type CreatedApps, type Draft, saveDraft } from './draft.js';
import { createPage, installPage, problemPage } from './pages.js';

interface WizardOptions {
  folder: string;
  port: number;
  onProgress: (line: string) => void;
}

const conversion = z.object({
  id: z.number(),
  slug: z.string(),
  html_url: z.string(),
  pem: z.string(),
  webhook_secret: z.string().nullish(),
});

export function allCreated({ apps: { dev, review, orchestrator } }: Draft): CreatedApps | null {
  return dev && review && orchestrator ? { dev, review, orchestrator } : null;
}

/** Adds each App to `draft` as it is made. `url` holds the secret without which the site answers nothing. */
export async function startWizard(draft: Draft, { folder, port, onProgress }: WizardOptions): Promise<Listening> {
  const state = randomBytes(16).toString('hex');
  const oneAtATime = pLimit(1);
  const site = express().disable('x-powered-by');

  // Without this, any page in the browser could hand us an App of its own.
  site.use((request, response, next) => {
    response.set('cache-control', 'no-store');
    if (request.query.state === state) next();
    else response.status(403).send(problemPage('Open the link that `drover setup` printed last.', null));
  });

  site.get('/', (request, response) => {
    const apps = allCreated(draft);
    const role = ROLES.find((each) => !draft.apps[each]) ?? 'dev';
    const back = `http://${request.host}/created/${role}`;
    response.send(apps ? installPage(apps) : createPage(role, draft.plan, back, state));
  });

  async function accept(role: Role, code: string): Promise<void> {
    // A reload brings the spent code again.
    if (draft.apps[role]) return;
    const app = await convert(draft.plan.apiUrl, code);
    await saveDraft(folder, { ...draft, apps: { ...draft.apps, [role]: app } });
    draft.apps[role] = app;
    onProgress(`Created the ${role} App, ${app.slug}.`);
  }

  for (const role of ROLES) {
    site.get(`/created/${role}`, async ({ query: { code } }, response) => {
      try {
        await oneAtATime(accept, role, typeof code === 'string' ? code : '');
        response.redirect(`/?state=${state}`);
      } catch (error) {
        const problem =
          `The ${role} App’s key did not arrive: ${(error as Error).message}. Reload the page to ask again. ` +
          'If an hour has passed, delete that App in GitHub’s developer settings and create it anew.';
        onProgress(problem);
        response.status(502).send(problemPage(problem, state));
      }
    });
  }

  const server = await listen(site, { host: '127.0.0.1', port }, '--port');
  return { ...server, url: `${server.url}/?state=${state}` };
}

async function convert(baseUrl: string, code: string): Promise<CreatedApp> {
  const { data } = await new Octokit({ baseUrl, userAgent: 'drover' }).request(
    'POST /app-manifests/{code}/conversions',
    { code, headers: API_VERSION, request: { signal: AbortSignal.timeout(REQUEST_TIMEOUT) } },
  );
  const { id, slug, html_url: page, pem, webhook_secret: secret } = conversion.parse(data);
  return { id: String(id), slug, page, privateKey: pem, webhookSecret: secret ?? null };
}
