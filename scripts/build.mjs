// Bundles the entry points into dist/ and declares the package's types,
// then fills V8's code cache by running the everyday commands once.
import { build } from "esbuild"
import { spawnSync } from "node:child_process"
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { fileURLToPath } from "node:url"

const root = fileURLToPath(new URL("..", import.meta.url))

rmSync(join(root, "dist"), { recursive: true, force: true })
const bundling = build({
  absWorkingDir: root,
  entryPoints: ["src/main/awr.ts", "src/main/awr-mcp.ts", "src/main/workflow.ts"],
  outdir: "dist",
  outExtension: { ".js": ".cjs" },
  bundle: true,
  loader: { ".md": "text" },
  platform: "node",
  target: "node20",
  format: "cjs",
  minify: !process.env.AWR_READABLE_BUILD,
  // A script that is run from a code cache has no module loader, so import() must become require().
  supported: { "dynamic-import": false },
  // It is only given to createRequire, which takes a path as well.
  define: { "import.meta.url": "__filename" },
  // The first has a native binding; the second is megabytes of data that few commands need.
  external: ["better-sqlite3", "gpt-tokenizer"],
  logLevel: "warning"
})

// These two files spell out their public types, so each is declared alone, without checking the whole program.
const { default: ts } = await import("typescript")
const declare = (fileName) => {
  const { outputText, diagnostics } = ts.transpileDeclaration(readFileSync(join(root, fileName), "utf8"), {
    fileName,
    reportDiagnostics: true,
    compilerOptions: { target: ts.ScriptTarget.ES2023 }
  })
  if (diagnostics.length > 0) {
    throw new Error(`${fileName}: ${ts.flattenDiagnosticMessageText(diagnostics[0].messageText, "\n")}`)
  }
  return outputText.replaceAll("../programs/workflow/api.ts", "./api.cjs")
}
const declarations = { workflow: declare("src/main/workflow.ts"), api: declare("src/programs/workflow/api.ts") }
await bundling
for (const [name, text] of Object.entries(declarations)) writeFileSync(join(root, `dist/${name}.d.cts`), text)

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
