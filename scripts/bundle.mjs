// Bundles each lambdas/<name>.ts to dist/lambdas/<name>/index.mjs, which the construct deploys as it is.
import { mkdir, readdir, rename, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));
const output = join(root, 'dist', 'lambdas');

async function bundle(name) {
  const { outputFiles } = await build({
    absWorkingDir: root,
    entryPoints: [`lambdas/${name}.ts`],
    bundle: true,
    minify: true,
    platform: 'node',
    format: 'esm',
    target: 'node20',
    // The AWS SDK's CommonJS build cannot be tree-shaken.
    mainFields: ['module', 'main'],
    legalComments: 'eof',
    banner: {
      js: "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);",
    },
    write: false,
  });
  const [{ contents }] = outputFiles;
  await mkdir(join(output, name), { recursive: true });
  // A synth or a test that runs meanwhile must never see half a file.
  const draft = join(output, `.${name}.${process.pid}`);
  await writeFile(draft, contents);
  await rename(draft, join(output, name, 'index.mjs'));
  // Not on stdout, where `npm pack --json` would mix it into its answer.
  console.error(`dist/lambdas/${name}/index.mjs  ${Math.round(contents.length / 1000)} kB`);
}

const sources = (await readdir(join(root, 'lambdas'))).filter((file) => file.endsWith('.ts'));
await Promise.all(sources.map((file) => bundle(basename(file, '.ts'))));
