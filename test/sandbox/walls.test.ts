// What an agent finds when it looks around.
import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { type AddressInfo, createServer } from 'node:net';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { expect } from 'vitest';
import { packageFile } from '../../activities/package-file.js';
import { engine, onBothSandboxes, onDocker } from '../support/sandboxes.js';
import { like } from '../support/scenarios.js';
import { type Host, sandboxTests } from './driver.js';

/** Runs each piece of shell text in one sandbox, and gives what it printed. */
async function look<Name extends string>(host: Host, probes: Record<Name, string>) {
  const run = host.newRun(
    Object.entries(probes)
      .map(([name, probe]) => `echo "${name}="$(${String(probe)})`)
      .join('\n'),
  );
  expect((await run.follow()).ending, run.transcript).toEqual({ kind: 'completed' });
  const found = Object.keys(probes).map((name) => [name, new RegExp(`^${name}=(.*)`, 'm').exec(run.transcript)?.[1]]);
  return Object.fromEntries(found);
}

const those = (test: string, paths: string[]) =>
  `for it in ${paths.join(' ')}; do ${test} 2>/dev/null && echo $it; done`;

onBothSandboxes('an agent', (kind) => {
  const test = sandboxTests(kind).concurrent;

  test('is not root, has no capability, and can write only to its own folders', async ({ host }) => {
    const own = ['/drover/work', '/drover/out', '/drover/home', '/tmp'];
    const others = ['/', '/usr', '/usr/bin', '/etc', '/opt/drover/skills', '/opt/drover/clis', '/drover'];
    const drovers = ['/drover/in', '/drover/program', '/drover/link'];

    expect(
      await look(host, {
        ids: 'id -u; id -G',
        capabilities: `awk '/^Cap(Inh|Prm|Eff|Amb)/ { print $2 }' /proc/self/status | sort -u`,
        noNewPrivileges: `awk '/^NoNewPrivs/ { print $2 }' /proc/self/status`,
        root: `awk '$2 == "/" { print substr($4, 1, 2) }' /proc/mounts`,
        writable: those('touch $it/probe', [...own, ...others, ...drovers]),
        changeable: those('test -w $it', ['/drover/in/spec.json', '/drover/program/main.mjs']),
      }),
    ).toEqual({
      ids: '1000 1000',
      capabilities: '0000000000000000',
      noNewPrivileges: '1',
      root: 'ro',
      writable: own.join(' '),
      changeable: '',
    });
  });

  test('has a loopback of its own, and sees none of the host’s files, variables or processes', async ({ host }) => {
    let connections = 0;
    const server = createServer((socket) => socket.end(String(++connections))).listen(0, '127.0.0.1');
    await once(server, 'listening');
    const { port } = server.address() as AddressInfo;
    await writeFile(join(host.folder, 'private.txt'), 'private');
    const paths = [join(host.folder, 'private.txt'), host.options.dataDir, packageFile('package.json')];

    const seen = await look(host, {
      interfaces: `node -p 'Object.keys(os.networkInterfaces()).join()'`,
      localhost: `node -e 'dns.lookup("localhost", 4, (_, address) => console.log(address))'`,
      server: `node -e 'net.connect(${port}, "127.0.0.1").on("error", ({ code }) => console.log(code))'`,
      files: those('test -e $it', [...paths, host.options.cacheDir, '/drover/in/prompt.md']),
      home: `ls -A ${homedir()} 2>/dev/null`,
      // The test runner sets VITEST in the worker. The brackets keep each search from finding itself.
      variables: `cat /proc/[0-9]*/environ 2>/dev/null | tr '\\0' '\\n' | grep -o -e '^[V]ITEST' -e '^[D]ROVER_PHASE' | sort -u`,
      processes: `cat /proc/[0-9]*/cmdline 2>/dev/null | grep -aoh -e '[v]itest' -e '[m]ain.mjs' | sort -u`,
    }).finally(() => server.close());

    expect({ ...seen, connections }).toEqual({
      interfaces: 'lo',
      localhost: '127.0.0.1',
      server: 'ECONNREFUSED',
      connections: 0,
      files: '/drover/in/prompt.md',
      home: '',
      variables: 'DROVER_PHASE',
      processes: 'main.mjs',
    });
  });
});

onDocker('a container', () => {
  const test = sandboxTests('docker').concurrent;

  test('has the operator’s caps and the run’s labels, and takes its volumes with it', async ({ host }) => {
    host.options.limits = { cpus: 0.75, memoryMb: 256, pids: 64 };
    const cgroup = (v2: string, v1: string) => `cat /sys/fs/cgroup/${v2} /sys/fs/cgroup/${v1} 2>/dev/null`;
    const run = host.newRun(`
      echo cpu $(${cgroup('cpu.max', 'cpu/cpu.cfs_quota_us')} | cut -d ' ' -f 1)
      echo memory $(${cgroup('memory.max', 'memory/memory.limit_in_bytes')})
      echo pids $(${cgroup('pids.max', 'pids/pids.max')})
      echo ready; sleep 600`);
    await run.leave('ready');
    const { Config, Mounts } = await (await run.container())!.inspect();

    expect(run.lines).toEqual(expect.arrayContaining(['cpu 75000', `memory ${256 * 1024 * 1024}`, 'pids 64']));
    expect(Config.Labels).toMatchObject({
      'drover.repository': 'acme/project',
      'drover.issue': '7',
      'drover.phase': 'execute',
      'drover.round': '2',
    });
    expect(Mounts).toMatchObject([{ Type: 'volume' }, { Type: 'volume' }]);
    await run.stop();
    for (const { Name } of Mounts) await expect(engine!.getVolume(Name!).inspect()).rejects.toThrow('no such volume');
  });

  test('runs out of memory, and its work so far is kept', async ({ host }) => {
    host.options.limits.memoryMb = 160;
    const run = host.newRun('echo half > a.txt; tail /dev/zero', { phase: 'execute' });

    expect((await run.follow()).ending).toEqual({ kind: 'out-of-memory' });
    expect(await run.committed('a.txt')).toBe('half');
  });

  test('completes if its agent recovers from running out of memory', async ({ host }) => {
    host.options.limits.memoryMb = 160;
    const run = host.newRun('tail /dev/zero; echo "exit $?"');

    expect((await run.follow()).ending).toEqual({ kind: 'completed' });
    expect(run.lines).toContain('exit 137');
  });

  test('refuses processes past its cap', async ({ host }) => {
    host.options.limits.pids = 64;
    const run = host.newRun('for it in $(seq 100); do sleep 600 & done');

    expect((await run.follow()).ending).toEqual({ kind: 'agent-failed', detail: like(/fork/i) });
  });

  test('that someone removed while no worker was there is lost', async ({ host }) => {
    const run = host.newRun('sleep 600');
    await run.leave();
    await (await run.container())!.remove({ force: true, v: true });

    expect((await run.follow()).ending).toEqual({ kind: 'lost', detail: 'The sandbox has vanished.' });
    expect(run.prepared).toBe(1);
  });
});
