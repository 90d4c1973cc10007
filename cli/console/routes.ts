import type { Client } from '@temporalio/client';
import { Router } from 'express';
import type { Settings } from '../settings/settings.js';

export function routes(_settings: Settings, _temporal: Client): Router {
  return Router();
}
