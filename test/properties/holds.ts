import fc from 'fast-check';

/** The seed is fixed, so a run is repeatable. `PROPERTY_SEED` and `PROPERTY_RUNS` search further. */
export function holds<Values extends [unknown, ...unknown[]]>(property: fc.IProperty<Values>) {
  fc.assert(property, {
    seed: Number(process.env.PROPERTY_SEED ?? 1),
    numRuns: Number(process.env.PROPERTY_RUNS ?? 300),
  });
}
