import { endFamily } from './process-tree.ts';

await endFamily(process.argv[2] ?? '');
