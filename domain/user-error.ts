/** Something that a person can mend. The message says how, so it is shown without a stack and never retried. */
export class UserError extends Error {
  override readonly name = 'UserError';
}
