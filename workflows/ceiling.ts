import { condition, continueAsNew, workflowInfo } from '@temporalio/workflow';
import { type Book, emptyBook } from '../domain/rules/admission.js';
import { Desk } from './desk.js';

/** The operator's cap on a day's spend. It is a repository's book, kept once over all of them. */
export async function ceilingWorkflow(book: Book = emptyBook()): Promise<never> {
  const desk = new Desk(book);
  const full = (): boolean => workflowInfo().continueAsNewSuggested;
  desk.open();
  while (!full()) {
    await desk.makeCalls();
    const untilMidnight = Math.max(1, desk.nextChange() - Date.now());
    await condition(() => desk.hasCalls || full(), untilMidnight, { summary: 'Wait for a report, or midnight' });
  }
  return continueAsNew<typeof ceilingWorkflow>(desk.book);
}
