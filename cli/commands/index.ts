// In the order of `--help`. Each adds its command to the program, and loads what does the work only when it runs.
import { consoleCommand } from './console.js';
import { doctor } from './doctor.js';
import { gateway } from './gateway.js';
import { images } from './images.js';
import { init } from './init.js';
import { setup } from './setup.js';
import { worker } from './worker.js';

export const COMMANDS = [setup, init, doctor, images, gateway, worker, consoleCommand];
