import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { installOnce, isProgram } from '../../deploy/embedded/tool-cache.js';
import { findBwrap } from '../../deploy/embedded/tools.js';
import { UserError } from '../../domain/user-error.js';

function emptyMachine() {
  const root = mkdtempSync(join(tmpdir(), 'drover-tools-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  return { cacheDir: join(root, 'cache'), searchPath: join(root, 'path') };
}

function program(path, script = 'exit 0') {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return path;
}

const install = async (folder) => program(join(folder, 'bwrap'));

test('the setting comes before the PATH, and the PATH before the cache', async () => {
  const machine = emptyMachine();
  const cached = await installOnce(machine.cacheDir, 'bwrap', install);
  expect(await findBwrap(machine)).toBe(cached);

  const onPath = program(join(machine.searchPath, 'bwrap'));
  expect(await findBwrap(machine)).toBe(onPath);

  const chosen = program(join(machine.searchPath, 'my-bwrap'));
  expect(await findBwrap({ ...machine, setting: chosen })).toBe(chosen);
  expect(await findBwrap({ ...machine, setting: 'my-bwrap' })).toBe(chosen);
});

test('a setting that names no program is an error, even with one on the PATH', async () => {
  const machine = emptyMachine();
  program(join(machine.searchPath, 'bwrap'));
  await expect(findBwrap({ ...machine, setting: machine.searchPath })).rejects.toThrow(/not a program/);
});

test('with no way to install, the error says what to install', async () => {
  const error = await findBwrap(emptyMachine()).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UserError);
  expect(error.message).toMatch(/Install bubblewrap/);
});

test('a failed install gives its cause and leaves nothing behind', async () => {
  const machine = emptyMachine();
  const onProgress = vi.fn();
  program(join(machine.searchPath, 'micromamba'), 'echo no space left >&2; exit 1');

  await expect(findBwrap({ ...machine, onProgress })).rejects.toThrow(/Install bubblewrap.*no space left/s);
  expect(onProgress).toHaveBeenCalledOnce();
  expect(readdirSync(join(machine.cacheDir, 'installs/bwrap'))).toEqual([]);
});

test('installers that race all get the one copy that is kept', async () => {
  const { cacheDir } = emptyMachine();
  const paths = await Promise.all([1, 2, 3].map(() => installOnce(cacheDir, 'bwrap', install)));

  expect(new Set(paths).size).toBe(1);
  expect(await isProgram(paths[0])).toBe(true);
  expect(readdirSync(join(cacheDir, 'installs/bwrap'))).toHaveLength(1);
});

test('an install that never finished is not used, and does not block the next', async () => {
  const machine = emptyMachine();
  await new Promise((halfDone) => {
    installOnce(machine.cacheDir, 'bwrap', async (folder) => new Promise(() => halfDone(install(folder))));
  });

  await expect(findBwrap(machine)).rejects.toThrow(/was not found/);
  expect(await isProgram(await installOnce(machine.cacheDir, 'bwrap', install))).toBe(true);
});

test('a cached program that was deleted is installed again', async () => {
  const { cacheDir } = emptyMachine();
  await installOnce(cacheDir, 'bwrap', install);
  rmSync(join(cacheDir, 'installs'), { recursive: true });
  expect(await isProgram(await installOnce(cacheDir, 'bwrap', install))).toBe(true);
});
