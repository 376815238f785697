// Whole conversations with `zengl dap`. ZENGL names the program to test.
const assert = require('node:assert/strict');
const { once } = require('node:events');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { test } = require('node:test');
const { DebugClient } = require('@vscode/debugadapter-testsupport');

const SCRIPT = `use builtin, os;
fun area(box)
    size = box['width'] * box['height'];
    return size;
endfun
box['height'] = 2;
for(i = 1; i <= 3; i++)
    box['width'] = i;
    total += area(box);
endfor
print osArgs()[0] + total;
print 1 / read();
`;

async function start(t, script) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'zengl-dap-'));
  const program = path.join(folder, '面积.zl');
  fs.writeFileSync(program, script);
  const client = new DebugClient(process.env.ZENGL, 'dap', 'zengl');
  client.defaultTimeout = 60000;
  client.printed = '';
  client.on('output', (event) => (client.printed += event.body.output));
  await client.start();
  t.after(async () => {
    await client.stop();
    fs.rmSync(folder, { recursive: true });
  });
  return { client, program };
}

const thread = { threadId: 1 };
const stopsAfter = async (client, request, reason, line) => (await Promise.all([client.assertStoppedLocation(reason, { line }), request()]))[0];
const variables = async (client, { variablesReference }) => (await client.variablesRequest({ variablesReference })).body.variables;
const shown = (list) => list.map(({ name, value }) => `${name} = ${value}`);

test('breakpoints, variables, steps, an error and the exit', async (t) => {
  const { client, program } = await start(t, SCRIPT);
  const initialized = client.waitForEvent('initialized');
  await client.launch({ program, args: ['total: '], input: '0\n', stopOnEntry: true });
  await initialized;
  const breakpoints = [{ line: 3, condition: "box['width'] == 2" }, { line: 4, logMessage: 'size {size}' }, { line: 99 }];
  const set = await client.setBreakpointsRequest({ source: { path: program }, breakpoints });
  assert.deepEqual(set.body.breakpoints.map((point) => point.verified), [true, true, false]);
  await stopsAfter(client, () => client.configurationDoneRequest(), 'entry', 1);

  const trace = await stopsAfter(client, () => client.continueRequest(thread), 'breakpoint', 3);
  const [inner, outer] = trace.body.stackFrames;
  assert.deepEqual([inner.name, inner.source.path, outer.line], ['area', program, 9]);
  const { scopes } = (await client.scopesRequest({ frameId: inner.id })).body;
  const locals = await variables(client, scopes[0]);
  assert.deepEqual(shown(locals), ["box = {'height': 2, 'width': 2}", 'size = unset']);
  assert.deepEqual(shown(await variables(client, locals[0])), ["'height' = 2", "'width' = 2"]);
  assert.equal((await client.evaluateRequest({ expression: 'total * 10', frameId: outer.id })).body.result, '20');
  await assert.rejects(client.evaluateRequest({ expression: '1 +', frameId: inner.id }));

  await stopsAfter(client, () => client.nextRequest(thread), 'step', 4);
  await stopsAfter(client, () => client.stepOutRequest(thread), 'step', 9);
  await client.setFunctionBreakpointsRequest({ breakpoints: [{ name: 'area', hitCondition: '1' }] });
  await stopsAfter(client, () => client.continueRequest(thread), 'breakpoint', 3);
  await stopsAfter(client, () => client.continueRequest(thread), 'exception', 12);
  const [exited] = await Promise.all([client.waitForEvent('exited'), client.waitForEvent('terminated'), client.continueRequest(thread)]);
  assert.equal(exited.body.exitCode, 1);
  assert.match(client.printed, /^size 2\nsize 4\nsize 6\ntotal: 12\nerror: 面积.zl:12:/);
});

test('a running script can be paused and abandoned', async (t) => {
  const { client, program } = await start(t, 'while(1) n++; endwhile\n');
  await Promise.all([client.configurationSequence(), client.launch({ program })]);
  await stopsAfter(client, () => client.pauseRequest(thread), 'pause', 1);
  await client.continueRequest(thread);
});

test('a compile error fails the launch', async (t) => {
  const { client, program } = await start(t, 'print 1\n');
  await assert.rejects(client.launch({ program }), /expected `;`/);
});

/** Launches `script`, and waits for the event. */
async function launched(t, script, event, options = {}) {
  const { client, program } = await start(t, script);
  const [{ body }] = await Promise.all([client.waitForEvent(event), client.configurationSequence(), client.launch({ program, ...options })]);
  return { client, program, body };
}

test('noDebug never stops, and a character printed byte by byte arrives whole', async (t) => {
  const script = "use builtin; s = '名'; for(i = 0; i < 3; i++) printf(s[i]); endfor print 1 / 0;";
  const { client, body } = await launched(t, script, 'terminated', { noDebug: true, stopOnEntry: true });
  assert.equal(body, undefined);
  assert.match(client.printed, /^名error: /);
});

test('a sleeping script can be paused and abandoned', async (t) => {
  const { client } = await launched(t, "use builtin;\nprint 'tired'; bltSleep(3600);\nprint 'rested';\n", 'output');
  await Promise.all([client.waitForEvent('stopped'), client.pauseRequest(thread)]);
  await client.continueRequest(thread);
  await client.threadsRequest();
  assert.equal(client.printed, 'tired\n');
});

test('no count means all, a filter is obeyed, and no frame means the globals', async (t) => {
  const script = 'fun down(n) return n ? down(n - 1) : 1 / 0; endfun\nfor(n = 0; n < 1500; n++) row[] = n; endfor\ndown(1200);';
  const { client } = await launched(t, script, 'stopped');
  assert.equal((await client.stackTraceRequest(thread)).body.stackFrames.length, 1202);
  assert.equal((await client.evaluateRequest({ expression: 'n' })).body.result, '1500');
  const { variablesReference } = (await client.evaluateRequest({ expression: 'row' })).body;
  const count = async (options) => (await client.variablesRequest({ variablesReference, ...options })).body.variables.length;
  assert.deepEqual([await count({}), await count({ filter: 'named' }), await count({ filter: 'indexed', start: 1490 })], [1500, 0, 10]);
});

test('SIGTERM flushes the files of a script that is stopped', async (t) => {
  const script = "use stdio;\nfile = fopen('log.txt', 'w');\nfprintf(file, 'kept');\nprint 1 / 0;";
  const cwd = fs.mkdtempSync(path.join(os.tmpdir(), 'zengl-dap-'));
  const { client } = await launched(t, script, 'stopped', { cwd });
  const ended = once(client._adapterProcess, 'exit');
  client._adapterProcess.kill('SIGTERM');
  assert.deepEqual(await ended, [143, null]);
  assert.equal(fs.readFileSync(path.join(cwd, 'log.txt'), 'utf8'), 'kept');
  client.stop = () => fs.rmSync(cwd, { recursive: true });
});
