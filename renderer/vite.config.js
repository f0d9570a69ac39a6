import { defineConfig } from 'vite';

export default defineConfig({
  root: import.meta.dirname,
  base: './',
  logLevel: 'warn',
  worker: { format: 'es' },
  build: {
    outDir: '../out/renderer',
    emptyOutDir: true,
    target: 'chrome146',
    // The content security policy refuses data: addresses.
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    reportCompressedSize: false,
    chunkSizeWarningLimit: 2000,
    rolldownOptions: {
      // Each file is a request to the main process, which is busy starting the supervisor.
      output: { codeSplitting: { groups: [{ name: 'first-screen', tags: ['$initial'] }] } },
      // The window uses protocol/'s constants but none of its schemas, so zod can stay out of the bundle.
      treeshake: { manualPureFunctions: ['z'] },
      // `use client` in React libraries means nothing without a server.
      onLog: (level, log, next) => log.code !== 'MODULE_LEVEL_DIRECTIVE' && next(level, log),
    },
  },
});
