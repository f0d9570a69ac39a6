import '@fontsource-variable/inter';
import '@fontsource-variable/jetbrains-mono';
import './styles/tokens.css';
import './styles/base.css';
import './styles/layout.css';
import './styles/inputs.css';
import './styles/marks.css';
import './styles/overlays.css';
import { QueryClientProvider } from '@tanstack/react-query';
import { lazy } from 'react';
import { createRoot } from 'react-dom/client';
import { Disconnected } from './connection/disconnected.tsx';
import { App } from './shell/app.tsx';
import { inBrowser, onEvent } from './state/bridge.ts';
import { readAgentsAhead } from './state/query.ts';
import { createQueryClient } from './state/query-client.ts';

const WebApp = lazy(async () => ({ default: (await import('./web/web-app.tsx')).WebApp }));

const client = createQueryClient(onEvent);
// A supervisor that runs answers sooner. One that is starting holds up nothing.
const ready = !inBrowser && Promise.race([readAgentsAhead(client), new Promise((resolve) => setTimeout(resolve, 30))]);

void Promise.resolve(ready).then(() =>
  createRoot(document.getElementById('root') as HTMLElement).render(
    <QueryClientProvider client={client}>
      {inBrowser ? <WebApp /> : <App cover={<Disconnected />} />}
    </QueryClientProvider>,
  ),
);
