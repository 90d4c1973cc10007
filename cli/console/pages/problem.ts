import { isGrpcServiceError } from '@temporalio/client';
import { UserError } from '../../../domain/user-error.js';
import { NotFound, NoWorker } from '../../operations/executions.js';
import { SettingsError } from '../../settings/settings-error.js';
import { html } from '../html.js';
import { markdown } from '../markdown.js';
import type { Page } from './layout.js';

export interface Problem {
  status: number;
  title: string;
  why: string;
}

export function problemOf(error: Error & { status?: number }): Problem {
  const { message: why, cause, status = 500 } = error;
  if (error instanceof NotFound) return { status: 404, title: 'Not found', why };
  if (error instanceof NoWorker) return { status: 503, title: 'Waiting for a worker', why };
  if (error instanceof SettingsError) return { status: 400, title: 'Not understood', why };
  if (error instanceof UserError) return { status: 409, title: 'Nothing was done', why };
  const grpc = [error, cause].find(isGrpcServiceError);
  if (grpc) return { status: 503, title: 'Temporal does not answer', why: grpc.details };
  // Express gives a status to a request that it cannot read.
  if (status < 500) return { status, title: 'Not understood', why };
  return { status: 500, title: 'Something went wrong', why: 'The console’s log has the cause.' };
}

/** A page that only waits for something to come back is live, and so returns by itself. */
export function problemPage({ status, title, why }: Problem): Page {
  const body = html`<section id="problem" class="card narrow">
    <h1>${title}</h1>
    ${markdown(why)}
    <p><a href="/">All repositories</a></p>
  </section>`;
  return { title, live: status === 503, body };
}
