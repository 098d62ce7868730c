import { build } from "esbuild"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { loader } from "../../scripts/bundle.mjs"

const here = fileURLToPath(new URL(".", import.meta.url))
const modules = join(here, "../../node_modules")

/** Bundles one of these files into `folder`, so that a run is not disturbed by later edits. */
export const bundled = async (name, folder) => {
  const script = join(folder, `${name}.cjs`)
  await build({
    entryPoints: [join(here, `${name}.ts`)],
    outfile: script,
    bundle: true,
    platform: "node",
    minifyWhitespace: true,
    supported: { "dynamic-import": false },
    loader,
    define: { "import.meta.url": "__filename" },
    // Native code finds its binding from where it is installed.
    alias: { "better-sqlite3": join(modules, "better-sqlite3") },
    external: [join(modules, "better-sqlite3"), "gpt-tokenizer"],
    logLevel: "warning"
  })
  return { script, modules }
}
