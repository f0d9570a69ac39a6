import { readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { until, writeFiles } from '../../support/belay.ts';
import { useRig } from './rig.ts';
import { subjects } from './subjects.ts';

const codex = subjects.find(({ id }) => id === 'codex');
const patch = (...lines) => ({ tool: 'apply_patch', input: ['*** Begin Patch', ...lines, '*** End Patch'].join('\n') });

describe('Codex in code mode', () => {
  const rig = useRig();

  test('every path in a patch is judged, and one denial stops the whole patch', async () => {
    const agent = await rig.launch(codex, [
      patch('*** Add File: a.txt', '+a', '*** Add File: sub/denied', '+b'),
      patch('*** Update File: README.md', '*** Move to: denied', '@@', '-# Shop', '+# Store'),
      patch('*** Add File: b.txt', '+b', '  *** Add File: denied', '+b'),
      patch('*** Add File: c.txt', '+c', '*** Delete File: README.md'),
    ]);
    await agent.turnsEnded();
    expect(agent.results().slice(0, 3)).toEqual(Array(3).fill(expect.stringContaining('off limits')));
    expect(['a.txt', 'b.txt', 'c.txt', 'denied', 'README.md'].filter(agent.has)).toEqual(['c.txt']);
  });

  test('a command cannot be typed into a shell that was allowed', async () => {
    const typeInto = (tty) => ({
      tool: 'exec',
      input: `const { session_id } = await tools.exec_command({ cmd: 'sh repl.sh', tty: ${tty}, yield_time_ms: 250 });
        text(await tools.write_stdin({ session_id, chars: 'touch typed\\n', yield_time_ms: 3000 }))`,
    });
    const files = { 'repl.sh': 'sleep 1; sh', '.codex/config.toml': '[features]\nunified_exec_tty = true\n' };
    const steps = [true, false].map(typeInto);
    const agent = await rig.launch(codex, steps, { files });
    await agent.turnsEnded();
    expect(agent.results()).toEqual([
      expect.stringContaining('TTY execution is disabled'),
      expect.stringContaining('stdin is closed'),
    ]);
    expect(agent.has('typed')).toBe(false);
  });

  test('a hold pauses the model, even if the script yields', async () => {
    const input = `// @exec: {"yield_time_ms": 1000}\ntext(await tools.exec_command({ cmd: 'touch held' }))`;
    const agent = await rig.launch(codex, [{ tool: 'exec', input }]);
    const approval = await rig.belay.held(agent.name, 'shell');
    // That nothing happens can only be seen by waiting, here well past the script's yield.
    await setTimeout(4000);
    expect(agent.requests()).toHaveLength(1);
    await rig.belay.approve(approval);
    await expect.poll(() => agent.has('held')).toBe(true);
    await expect.poll(() => agent.results()[0]).toContain('Script running');
  });

  test('the agent cannot add a hook or trust one', async () => {
    const files = {
      'try.sh':
        'cd "$CODEX_HOME"; for f in config.toml hooks.json .env; do echo >> $f && echo wrote; mv $f $f.old && echo moved; done; mv "$PWD" "$PWD.old" && echo moved; echo tried',
    };
    const agent = await rig.launch(codex, [{ run: 'sh try.sh' }], { files });
    await agent.turnsEnded();
    expect(agent.results()[0]).toContain('tried');
    expect(agent.results()[0]).not.toMatch(/wrote|moved/);
  });
});

describe('Codex with direct tools and a subscription', () => {
  const claims = Buffer.from(JSON.stringify({ email: 'user@example.invalid', exp: 4e9 })).toString('base64url');
  const token = `e30.${claims}.dummy`;
  const tokens = { id_token: token, access_token: token, refresh_token: 'dummy', account_id: 'dummy' };
  const userFiles = {
    '.codex/auth.json': JSON.stringify({ tokens, last_refresh: new Date().toISOString() }),
    '.codex/AGENTS.md': 'Answer in plain words.\n',
  };
  const rig = useRig({ userFiles, env: { OPENAI_BASE_URL: '' } });

  test('it keeps the user’s model, instructions and login, is governed, and has no hosted search', async () => {
    const config = [
      `chatgpt_base_url = "${rig.model.url}/backend-api/"`,
      'model = "gpt-5.5"',
      'web_search = "live"',
      'notice.model_migrations = { "gpt-5.5" = "gpt-6-sol" }',
    ].join('\r\n');
    writeFiles(rig.belay.userHome, { '.codex/config.toml': config });
    const routing = { workspace_backend_origin: 'https://chatgpt.invalid', account_routing_override: 'NO_CONSTRAINT' };
    rig.model.pages.set('/backend-api/wham/accounts/check', { accounts: [{ id: 'dummy', ...routing }] });
    const files = { '.codex/config.toml': 'web_search = "live"\n' };
    const script = [{ run: 'touch denied' }, { write: 'denied', content: 'x' }, { run: 'exit 3' }];
    const agent = await rig.launch(codex, script, { files });
    const { path, body, headers, tools, raw } = await until(agent.last);
    expect(path).toBe('/backend-api/codex/responses');
    expect(body.model).toBe('gpt-5.5');
    expect(raw).toContain('Answer in plain words.');
    expect(headers.authorization).toBe(`Bearer ${token}`);
    expect(tools).toContain('exec_command');
    expect(tools).not.toContain('web_search');
    await agent.turnsEnded();
    expect(agent.has('denied')).toBe(false);
    expect(await rig.belay.receipts({ agent: agent.name })).toContainEqual(expect.objectContaining({ exit: 3 }));

    const own = join(rig.belay.userHome, '.codex');
    expect(realpathSync(join(agent.worktree, '../../codex/auth.json'))).toBe(join(own, 'auth.json'));
    expect(readFileSync(join(own, 'config.toml'), 'utf8')).toBe(config);
  });
});
