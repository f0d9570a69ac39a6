import { realpath, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { clientTimeoutSeconds, waitsHeader } from '../../../gateway/named-tools.ts';
import type { Adapter } from '../adapter.ts';
import { findCurl, hookArgs, shellLine } from '../hook-command.ts';
import { answerHook } from '../hooks.ts';
import { instructions } from '../instructions.ts';
import { requireProgram } from '../programs.ts';
import { stateFolder, writeAfresh } from '../state-folder.ts';
import { checkCli } from '../versions.ts';
import { events } from './hooks.ts';

const label = 'Claude Code';
const cli = { program: 'claude', tested: ['2.1.358'], minimum: '2.1.295' };

export const claude: Adapter = {
  id: 'claude',
  label,
  cli,
  converses: true,
  async check({ userEnv }) {
    await checkCli(label, cli, userEnv);
    await findCurl(userEnv);
  },
  async prepare(start) {
    const { workspace, userEnv, standInKey, serviceUrl } = start;
    const program = await realpath(await requireProgram('claude', userEnv, ''));
    const config = await stateFolder(workspace, 'claude');
    const trusted = { hasTrustDialogAccepted: true };
    await writeAfresh(
      join(config, '.claude.json'),
      JSON.stringify({
        hasCompletedOnboarding: true,
        customApiKeyResponses: { approved: [standInKey.slice(-20)], rejected: [] },
        projects: { [workspace.worktree]: trusted, [workspace.gitDir]: trusted },
      }),
    );
    const hook = {
      type: 'command',
      command: `${shellLine(await hookArgs('claude', start))} || exit 2`,
      timeout: clientTimeoutSeconds,
      onFailure: 'block',
    };
    const hooks = Object.fromEntries(Object.keys(events).map((event) => [event, [{ hooks: [hook] }]]));
    const settings = join(workspace.given, 'claude-settings.json');
    await writeFile(settings, JSON.stringify({ disableAllHooks: false, hooks }));
    const mcpServers = {
      belay: {
        type: 'http',
        url: `${serviceUrl}/mcp`,
        headers: { [waitsHeader]: '1' },
        alwaysLoad: true,
        timeout: clientTimeoutSeconds * 1000,
      },
    };
    return {
      command: [
        program,
        '--permission-mode',
        'dontAsk',
        '--setting-sources=',
        '--settings',
        settings,
        '--strict-mcp-config',
        '--mcp-config',
        JSON.stringify({ mcpServers }),
        '--append-system-prompt',
        instructions,
        ...(start.sessionId ? [`--resume=${start.sessionId}`] : ['--', start.task]),
      ],
      env: {
        CLAUDE_CONFIG_DIR: config,
        ANTHROPIC_BASE_URL: `${serviceUrl}/model`,
        ANTHROPIC_API_KEY: standInKey,
        DISABLE_AUTOUPDATER: '1',
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      },
      readable: [dirname(program)],
      upstream: {
        provider: 'anthropic',
        baseUrl: userEnv.ANTHROPIC_BASE_URL || 'https://api.anthropic.com',
        apiKey: userEnv.ANTHROPIC_API_KEY || null,
      },
    };
  },
  hook: (payload, door) => answerHook(events, payload, door),
};
