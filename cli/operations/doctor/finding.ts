/** Only a failure stops the loop. Whatever is not fine says how to mend it. */
export type Finding = { check: string; says: string } & (
  { level: 'ok' } | { level: 'warning' | 'failure'; fix: string }
);

export const ok = (check: string, says: string): Finding => ({ check, level: 'ok', says });
export const warning = (check: string, says: string, fix: string): Finding => ({ check, level: 'warning', says, fix });
export const failure = (check: string, says: string, fix: string): Finding => ({ check, level: 'failure', says, fix });

/** A check that cannot be made has failed, and the others still run. */
export async function attempt(check: string, fix: string, make: () => Promise<Finding[]>): Promise<Finding[]> {
  try {
    return await make();
  } catch (error) {
    return [failure(check, (error as Error).message, fix)];
  }
}

export const REACH_GITHUB = 'Check DROVER_GITHUB_API_URL and the network, and mend any failure above first.';
