import { condition, getExternalWorkflowHandle, setHandler } from '@temporalio/workflow';
import { DAY } from '../domain/duration.js';
import { type Book, callable, type Entry, report, turnPage, withoutEntry } from '../domain/rules/admission.js';
import { workflowIdOf } from '../domain/subject.js';
import { reportUpdate, type Wake, wakeSignal } from './messages.js';

/** Keeps a book: it answers the subjects' reports, and calls each subject when its turn has come. */
export class Desk {
  private changed = true;
  private opened = false;

  constructor(private pages: Book) {
    // Temporal rejects an update that finds no handler, so an early report has to wait inside one.
    setHandler(reportUpdate, async (standing) => {
      if (!this.opened) await condition(() => this.opened);
      const { book, answer } = report(this.book, workflowIdOf(standing.subject), standing, Date.now());
      this.book = book;
      return answer;
    });
  }

  get book(): Book {
    return this.pages;
  }

  set book(book: Book) {
    this.pages = book;
    this.changed = true;
  }

  get hasCalls(): boolean {
    return this.changed;
  }

  /** Reports that arrive before this wait for it. */
  open(): void {
    this.opened = true;
  }

  async makeCalls(): Promise<void> {
    const book = turnPage(this.book, Date.now());
    const ids = callable(book);
    const called = ids.map((id): [string, Entry] => [id, { ...(book.entries[id] as Entry), called: true }]);
    this.pages = { ...book, entries: { ...book.entries, ...Object.fromEntries(called) } };
    this.changed = false;
    await this.wake(ids, {});
  }

  /** A workflow that cannot be signalled has ended, and gives up what it held. */
  async wake(ids: string[], wake: Wake): Promise<void> {
    const signals = ids.map(async (id) => {
      const entry = this.book.entries[id];
      await getExternalWorkflowHandle(id)
        .signal(wakeSignal, wake)
        .catch(() => this.strike(id, entry));
    });
    await Promise.all(signals);
  }

  /** Unless the subject has reported since, from a new workflow. */
  strike(id: string, known: Entry | undefined): void {
    if (this.book.entries[id] === known) this.book = withoutEntry(this.book, id);
  }

  /** When the book changes by itself: at midnight, or when it stops keeping places for issues that a sweep found. */
  nextChange(): number {
    const midnight = (Math.floor(Date.now() / DAY) + 1) * DAY;
    const { numbers, until } = this.book.expected;
    return numbers.length > 0 ? Math.min(midnight, until) : midnight;
  }
}
