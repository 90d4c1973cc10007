// In the order of `--help`. Each adds its command to the program, and loads what does the work only when it runs.
import { consoleCommand } from './console.js';
import { gateway } from './gateway.js';
import { worker } from './worker.js';

export const COMMANDS = [gateway, worker, consoleCommand];
