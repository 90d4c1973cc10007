import { createHash } from 'node:crypto';

/** Numbers that follow from a seed. Each purpose has dice of its own, so that timing in one does not disturb another. */
export class Dice {
  private thrown = 0;

  constructor(private readonly seed: string) {}

  for(purpose: string) {
    return new Dice(`${this.seed}/${purpose}`);
  }

  /** From 0, up to but not including `limit`. */
  below(limit: number) {
    return (createHash('sha256').update(`${this.seed}/${this.thrown++}`).digest().readUInt32BE() / 2 ** 32) * limit;
  }

  chance(probability: number) {
    return this.below(1) < probability;
  }

  pick<Item>(items: readonly Item[]) {
    return items[Math.floor(this.below(items.length))];
  }
}
