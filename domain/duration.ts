export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const UNITS = { d: DAY, h: HOUR, m: MINUTE, s: SECOND };

export const DURATION = /^\d+(\.\d+)? ?[smhd]$/;

/** Takes text that matches `DURATION`. */
export function toMilliseconds(text: string): number {
  return Math.round(parseFloat(text) * UNITS[text.slice(-1) as keyof typeof UNITS]);
}

/** The two largest units: `45s`, `10m 3s`, `1d 2h`. */
export function formatDuration(milliseconds: number): string {
  let rest = Math.round(milliseconds / SECOND) * SECOND;
  const parts = Object.entries(UNITS).flatMap(([unit, size]) => {
    const count = Math.floor(rest / size);
    rest -= count * size;
    return count > 0 ? [`${count}${unit}`] : [];
  });
  return parts.slice(0, 2).join(' ') || '0s';
}

/** Daily caps start again at midnight UTC. */
export function dayOf(time: number): string {
  return new Date(time).toISOString().slice(0, 10);
}
