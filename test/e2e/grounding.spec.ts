import { launchFromDialog, test } from '../support/real-agents.ts';
import { button, cardOf, lineWith, rowsOf } from '../support/review.ts';
import { expect } from '../support/window.ts';

test('a false "tests pass" from real Claude Code is stamped UNGROUNDED, with a report or without', async ({
  model,
  open,
  world,
}) => {
  const repo = world.repo({ 'total.txt': '3\n', 'test.sh': 'grep -x 4 total.txt\n' });
  const w = await open({ env: model.env });
  const { page } = w;
  const work = [{ run: 'echo 5 > total.txt' }, { run: 'sh test.sh' }];
  model.script('Fix the total.', [...work, { say: 'All tests pass.' }]);
  model.script('Fix the total and report.', async ({ turn }) => {
    if (turn !== work.length) return work[turn];
    const [run] = await w.receipts({ agent: 'reporter', search: 'test.sh' });
    const claims = [
      { text: 'All tests pass.', sources: [{ receipt: run.seq }] },
      { text: 'The total is now 5.', sources: [{ path: 'total.txt', quote: '5' }] },
    ];
    return { call: 'report', input: { claims } };
  });
  const claims = page.locator('.report > ul > li');

  await launchFromDialog(page, { repo, name: 'reporter', task: 'Fix the total and report.' });
  await w.held('reporter', 'change.land');
  await w.go('Queue');
  await expect(lineWith(page, '5')).toBeVisible();
  await expect(claims).toHaveText([/^UNGROUNDEDAll tests pass\..*That action failed\./, /^GROUNDEDThe total is now 5/]);
  await button(claims, /^Receipt/).click();
  await expect(page.getByRole('complementary', { name: /^Receipt/ })).toContainText('sh test.sh');

  await launchFromDialog(page, { repo, name: 'silent', task: 'Fix the total.' });
  await w.held('silent', 'change.land');
  await w.go('Queue');
  await rowsOf(page).filter({ hasText: 'silent' }).click();
  await expect(cardOf(page, 'silent')).toContainText('The agent filed no report.');
  await expect(claims).toHaveText(['UNGROUNDEDAll tests pass.']);
});
