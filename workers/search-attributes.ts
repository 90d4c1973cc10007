import { type Client, Connection, isGrpcServiceError } from '@temporalio/client';
import { UserError } from '../domain/user-error.js';
import { ATTRIBUTES } from '../workflows/messages.js';

const INDEXED_AS = { KEYWORD: 2, INT: 3 };
const INVALID_ARGUMENT = 3;

/** The names of the search attributes that the namespace lacks. Asking by query works on Temporal Cloud too. */
export async function missingSearchAttributes(temporal: Client): Promise<string[]> {
  const answers = Object.values(ATTRIBUTES).map(async ({ name }) => {
    try {
      await temporal.workflow.count(`\`${name}\` IS NULL AND WorkflowId = 'none'`);
      return [];
    } catch (error) {
      const { cause } = error as Error;
      if (isGrpcServiceError(cause) && cause.code.valueOf() === INVALID_ARGUMENT) return [name];
      throw error;
    }
  });
  return (await Promise.all(answers)).flat();
}

/** Without them no workflow can start, so a namespace that lacks them is mended or refused at once. */
export async function ensureSearchAttributes(temporal: Client): Promise<void> {
  const names = await missingSearchAttributes(temporal);
  const missing = Object.values(ATTRIBUTES).filter(({ name }) => names.includes(name));
  if (missing.length === 0) return;
  const { namespace } = temporal.options;
  try {
    if (!(temporal.connection instanceof Connection)) throw new Error('This connection has no operator service');
    const searchAttributes = Object.fromEntries(missing.map(({ name, type }) => [name, INDEXED_AS[type]]));
    await temporal.connection.operatorService.addSearchAttributes({ namespace, searchAttributes });
  } catch (cause) {
    const flags = missing.map(({ name, type }) => `--name ${name} --type ${type === 'INT' ? 'Int' : 'Keyword'}`);
    throw new UserError(
      `The Temporal namespace ${namespace} lacks search attributes, and Drover may not add them. Run:\n` +
        `  temporal operator search-attribute create --namespace ${namespace} ${flags.join(' ')}`,
      { cause },
    );
  }
}
