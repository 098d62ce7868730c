// Bundles the entry points into dist/, then fills V8's code cache by running the everyday commands once.
import { build } from "esbuild"
import { spawnSync } from "node:child_process"
import { cpSync, mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { fileURLToPath } from "node:url"

const root = fileURLToPath(new URL("..", import.meta.url))

rmSync(join(root, "dist"), { recursive: true, force: true })
await build({
  absWorkingDir: root,
  entryPoints: ["src/main/awr.ts"],
  outdir: "dist",
  outExtension: { ".js": ".cjs" },
  bundle: true,
  platform: "node",
  target: "node20",
  format: "cjs",
  minify: !process.env.AWR_READABLE_BUILD,
  // A script that is run from a code cache has no module loader, so import() must become require().
  supported: { "dynamic-import": false },
  // The first has a native binding; the second is megabytes of data that few commands need.
  external: ["better-sqlite3", "gpt-tokenizer"],
  logLevel: "warning"
})

const project = mkdtempSync(join(tmpdir(), "awr-build-"))
const awr = (args, env) =>
  spawnSync(process.execPath, [join(root, "bin/awr.cjs"), ...args], {
    cwd: project,
    env: { PATH: process.env.PATH, ...env }
  })
try {
  cpSync(join(root, "examples/orchard"), project, { recursive: true })
  // These load the parsers, which would only weigh the cache down.
  for (const args of [["init", "--accept"], ["start"]]) awr(args)
  const everyday = [
    ["status"],
    ["ready"],
    ["search", "tax"],
    ["work", "show", "CART-2"],
    ["save", "--next", "x"],
    ["start"]
  ]
  for (const args of everyday) awr(args, { AWR_WRITE_CODE_CACHE: "1" })
} finally {
  rmSync(project, { recursive: true, force: true })
}
