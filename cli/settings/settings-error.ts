import { UserError } from '../../domain/user-error.js';

/** Wrong usage or wrong settings: the command exits with 2, where a failed job exits with 1. */
export class SettingsError extends UserError {}
