// Bundles the entry points into dist/ and declares the package's types,
// then fills V8's code cache by running the everyday commands once.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { bundleBoardPage } from "./board-page.mjs"
import { fillCodeCaches } from "./code-caches.mjs"
import { bundle, bundleVocabulary } from "./bundle.mjs"
import { notices } from "./notices.mjs"

const root = fileURLToPath(new URL("..", import.meta.url))

rmSync(join(root, "dist"), { recursive: true, force: true })
mkdirSync(join(root, "dist"))
const bundling = Promise.all([
  ...["awr", "awr-mcp", "workflow"].map((name) => bundle(root, name)),
  bundleVocabulary(root),
  bundleBoardPage(root)
])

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
writeFileSync(join(root, "dist/THIRD-PARTY-NOTICES.txt"), notices())
for (const [name, text] of Object.entries(declarations)) writeFileSync(join(root, `dist/${name}.d.cts`), text)

fillCodeCaches(root)
