import { expect, test } from 'vitest';
import { requirePlainGit } from '../../../workspaces/sandbox/plain-git.ts';
import { makeUser } from './rig.ts';

const nest = 'git init -q in && git -C in -c user.name=a -c user.email=a@b commit -qm a --allow-empty && git add in';

test('ordinary work leaves a git config that may be used outside', async () => {
  const { ws, run } = await makeUser().enclose();
  const work = `git checkout -qb side --track origin/main && git config core.hooksPath .husky && ${nest}`;
  expect((await run(work)).code).toBe(0);
  await expect(requirePlainGit(ws)).resolves.toBeUndefined();
});

test.each([
  ['a program', 'git config core.sshCommand ./mine', 'core.sshcommand'],
  ['an include', 'git config include.path ~/more', 'include.path'],
  ['another origin', 'git remote set-url origin ~/with-hooks', 'remote.origin.url'],
  ['a nested filter', `${nest} && git -C in config filter.x.clean ./mine`, 'filter.x.clean'],
  ["a link to the user's repository", 'echo "gitdir: $(git remote get-url origin)" >.git', 'leads out'],
])('a git config with %s may not be used outside', async (_name, script, named) => {
  const { ws, run } = await makeUser().enclose();
  await run(script);
  await expect(requirePlainGit(ws)).rejects.toThrow(named);
});
