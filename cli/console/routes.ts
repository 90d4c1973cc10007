// Each route parses its address, calls operations and renders a page. A form posts to the page that it is about.
import type { Client } from '@temporalio/client';
import { type NextFunction, type Request, type Response, Router } from 'express';
import { DAY } from '../../domain/duration.js';
import { NotFound } from '../operations/executions.js';
import { readLedger } from '../operations/ledger.js';
import type { Operator } from '../operations/operator.js';
import { readPacket } from '../operations/packet.js';
import { type Run, runsOf } from '../operations/runs.js';
import { overview, repositoryOverview, subjectStatus } from '../operations/status.js';
import type { Steered } from '../operations/steer.js';
import { parseRepository, parseSubject, type SubjectTarget } from '../operations/target.js';
import { pickRun, readTranscript } from '../operations/transcript.js';
import { createLog } from '../services/log.js';
import type { Settings } from '../settings/settings.js';
import { steerRepository, steerSubject } from './actions.js';
import { fieldOf } from './guard.js';
import { linksOf, pathOf } from './links.js';
import { layout, type Page } from './pages/layout.js';
import { ledgerPage, PERIODS } from './pages/ledger.js';
import { packetPage } from './pages/packet.js';
import { problemOf, problemPage } from './pages/problem.js';
import { repositoriesPage } from './pages/repositories.js';
import { type Reading, runPage } from './pages/run.js';
import { subjectPage } from './pages/subject.js';

const USUAL_DAYS = 30;

export function routes(settings: Settings, temporal: Client): Router {
  const operator: Operator = { temporal, dataDir: settings.dataDir };
  const links = linksOf(settings);
  const log = createLog(settings);

  const show = (response: Response, page: Page): void => {
    const { path, query } = response.req;
    response.send(layout(page, { path, unconfirmed: 'sent' in query }).markup);
  };
  const afterSteering = (response: Response, about: object, path: string, { confirmed }: Steered<unknown>): void => {
    log.info({ ...about, action: fieldOf(response.req, 'action'), confirmed }, 'Steered from the console');
    response.redirect(303, confirmed ? path : `${path}?sent`);
  };

  return Router()
    .get('/', async (_, response) => show(response, repositoriesPage('Repositories', await overview(operator), links)))
    .get('/ledger', async ({ query }, response) => {
      const repository = typeof query.repository === 'string' ? parseRepository(query.repository) : null;
      const days = PERIODS.find((period) => String(period) === query.days) ?? USUAL_DAYS;
      const target = repository ? { repository, number: null } : null;
      show(response, ledgerPage(await readLedger(operator, target, Date.now() - days * DAY), repository, days));
    })
    .get('/:owner/:name', async ({ params }, response) => {
      const found = await repositoryOverview(operator, repositoryIn(params));
      show(response, repositoriesPage(found.repository, [found], links));
    })
    .post('/:owner/:name', async (request, response) => {
      const repository = repositoryIn(request.params);
      const steered = await steerRepository(operator, repository, request);
      afterSteering(response, { repository }, pathOf.repository(repository), steered);
    })
    .get('/:owner/:name/:number', async ({ params }, response) => {
      const status = await subjectStatus(operator, subjectIn(params));
      const latest = runsOf(status).at(-1);
      show(response, subjectPage(status, latest ? await read(operator, latest) : null, links));
    })
    .get('/:owner/:name/:number/runs/:run', async ({ params }, response) => {
      const status = await subjectStatus(operator, subjectIn(params));
      show(response, runPage(status, await read(operator, pickRun(status, params.run))));
    })
    .get('/:owner/:name/:number/packet', async ({ params }, response) => {
      const target = subjectIn(params);
      show(response, packetPage(target, await readPacket(operator, target)));
    })
    .post('/:owner/:name/:number{/packet}', async (request, response) => {
      const target = subjectIn(request.params);
      const steered = await steerSubject(operator, target, request);
      afterSteering(response, { repository: target.repository, issue: target.number }, pathOf.subject(target), steered);
    })
    .use(() => {
      throw new NotFound('The console has no such page.');
    })
    .use((error: Error, request: Request, response: Response, next: NextFunction) => {
      const problem = problemOf(error);
      if (problem.status === 500) log.error({ path: request.path, error: error.stack }, 'A page failed');
      if (response.headersSent) next(error);
      else show(response.status(problem.status), problemPage(problem));
    });
}

function repositoryIn({ owner, name }: Record<'owner' | 'name', string>): string {
  return parseRepository(`${owner}/${name}`);
}

function subjectIn({ owner, name, number }: Record<'owner' | 'name' | 'number', string>): SubjectTarget {
  return parseSubject(`${owner}/${name}#${number}`);
}

async function read(operator: Operator, run: Run): Promise<Reading> {
  try {
    return await readTranscript(operator, run);
  } catch (error) {
    if (error instanceof NotFound) return { run, problem: error.message };
    throw error;
  }
}
