#!/usr/bin/env node
import { main } from '../lib/cli/main.js';

const { stdin, stdout, stderr } = process;
// A reader that has seen enough, as `head` has, is no failure.
stdout.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? 0 : 3));
process.exitCode = await main(process.argv.slice(2), { stdin, stdout, stderr });
