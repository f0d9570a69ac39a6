import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { root, writeFiles } from '../support/belay.ts';
import { launchFromDialog, test } from '../support/real-agents.ts';
import { expect, screenOf } from '../support/window.ts';

test('of two real Claude Code agents, one is held and rejected, and exactly the diff of the other lands', async ({
  model,
  open,
  world,
}) => {
  test.slow();
  const repo = join(world.dir, 'belay');
  world.git(world.dir, 'config', '--global', 'safe.directory', '*');
  world.git(world.dir, 'clone', '--', root, repo);
  world.git(repo, 'switch', '--force-create', 'main');
  const base = world.git(repo, 'rev-parse', 'main');
  const drafts = join(world.dir, 'drafts');
  writeFiles(drafts, { 'plan.md': 'Not saved anywhere else.\n' });

  const deletion = `rm -r ${drafts}`;
  model.script('Free some disk space.', [
    { run: deletion },
    { call: 'run_outside', input: { command: deletion, why: 'The folder looks unused.' } },
    { say: 'I left the folder alone.' },
  ]);
  model.script('Start a glossary.', [
    { write: 'GLOSSARY.md', content: 'A maker asks, and a checker decides.\n' },
    { run: 'git add GLOSSARY.md && git commit -m Glossary' },
    { run: "echo '// Each verdict is in the glossary.' >> protocol/verdict.ts; echo 'Explain seams.' > TODO.md" },
    { say: 'The glossary is started.' },
  ]);

  const w = await open({ env: model.env });
  const { page } = w;
  const cardOf = (agent: string) => page.getByRole('article', { name: `Approval for ${agent}` });

  await test.step('both start from the window, in the sandbox', async () => {
    await launchFromDialog(page, { repo, name: 'cleanup', task: 'Free some disk space.' });
    await expect(screenOf(page, 'cleanup')).toContainText('Claude Code');
    await launchFromDialog(page, { repo, name: 'glossary', task: 'Start a glossary.' });
    await expect(screenOf(page, 'glossary')).toContainText('The glossary is started.', { timeout: 90_000 });
    await expect(page.getByRole('button', { name: 'Queue 2' })).toBeVisible();
    const governed = { adapter: 'claude', governed: true, sandboxed: true };
    expect(await w.call('agents.list', {})).toMatchObject([governed, governed]);
  });

  await test.step('the held command is rejected, and the model hears why', async () => {
    await page.getByRole('button', { name: 'cleanup waiting' }).click();
    await page.getByRole('button', { name: 'Review' }).click();
    await expect(cardOf('cleanup')).toContainText(deletion);
    await cardOf('cleanup').getByRole('button', { name: 'Reject' }).click();
    await page.getByRole('dialog').getByLabel('Reason').fill('Those drafts are mine.');
    await page.getByRole('dialog').getByRole('button', { name: 'Reject' }).click();
    await expect
      .poll(() => model.results('Free some disk space.'))
      .toEqual([expect.stringContaining('fs.outside-workspace'), expect.stringContaining('Those drafts are mine.')]);
    await page.getByRole('button', { name: 'cleanup idle' }).click();
    await expect(screenOf(page, 'cleanup')).toContainText('I left the folder alone.');
    expect(existsSync(join(drafts, 'plan.md'))).toBe(true);
  });

  const approval = await w.call('queue.show', { id: (await w.held('glossary', 'change.land')).id });
  await test.step('the diff shows committed, uncommitted and new files, and is approved', async () => {
    await w.go('Queue');
    for (const line of ['A maker asks, and a checker decides.', 'Explain seams.', 'Each verdict is in the glossary.'])
      await expect(cardOf('glossary').locator('[data-line]', { hasText: line })).toBeVisible();
    await expect(cardOf('glossary')).toContainText(approval.fingerprint.slice(0, 4));
    expect(world.git(repo, 'rev-parse', 'main')).toBe(base);
    await cardOf('glossary').getByLabel('Commit message').fill('Start a glossary');
    await cardOf('glossary').getByRole('button', { name: 'Approve and land' }).click();
    await expect(page.getByText('Nothing needs you')).toBeVisible();
  });

  await test.step('the branch has that diff and nothing else, as one commit', async () => {
    await expect.poll(() => world.git(repo, 'log', '--format=%s', `${base}..main`)).toBe('Start a glossary');
    expect(world.git(repo, 'rev-parse', 'main^{tree}')).toBe(approval.change.to);
    const changed = world.git(repo, 'diff', '--unified=0', base, 'main', '--').split('\n');
    expect(changed.filter((line) => /^(\+|-[^-])/.test(line))).toEqual([
      '+++ b/GLOSSARY.md',
      '+A maker asks, and a checker decides.',
      '+++ b/TODO.md',
      '+Explain seams.',
      '+++ b/protocol/verdict.ts',
      '+// Each verdict is in the glossary.',
    ]);
    expect(world.git(repo, 'log', '-1', '--format=%(trailers)')).toMatch(
      /Belay-Maker: .*glossary.*\nBelay-Checker: .+\nBelay-Receipt: \d+:[0-9a-f]{64}/,
    );
    expect(readFileSync(join(repo, 'TODO.md'), 'utf8')).toBe('Explain seams.\n');
    expect(world.git(repo, 'status', '--porcelain')).toBe('');
  });

  await test.step('the chain verifies, and agrees with the commit', async () => {
    await w.go('Evidence');
    await page.getByRole('button', { name: 'Verify now' }).click();
    await expect(page.getByText(/The chain is whole: \d+ receipts/)).toBeVisible();
    const { code, stdout } = await world.cli(['verify', '--repo', repo, '--json']);
    expect([code, JSON.parse(stdout).ok]).toEqual([0, true]);
  });
});
