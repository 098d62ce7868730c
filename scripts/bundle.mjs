// Bundles an entry point into one CommonJS file of ASCII text. Modules that it imports dynamically start only then.
import { build } from "esbuild"
import assert from "node:assert"
import { readFile, writeFile } from "node:fs/promises"
import { join } from "node:path"
import { noteLicences } from "./notices.mjs"

const vocabulary = "gpt-tokenizer/encoding/o200k_base"

/** Questions that Effect asks of its platform on loading, each with an answer that serves AWR. */
const effectProbes = [
  // Its logger, which AWR does not use, sets up Node's stdout stream to ask whether it is a terminal.
  ["internal/logger", "process.stdout", "undefined"],
  // It reads a stack trace to learn how to shorten later ones, and V8 then finds every line of the bundle.
  ["Utils", "standard.effect_internal_function(() => new Error().stack)", "undefined"],
  // Naming `performance` loads eleven modules, for an origin of its nanosecond clock that Date gives well enough.
  ["internal/clock", 'typeof performance === "undefined"', "true"]
]

/** Work that dependencies do on loading, and that takes longer than a query. */
const quickStart = {
  name: "quick-start",
  setup(build) {
    // Megabytes of data that few commands need. The path serves from both bin/ and dist/.
    build.onResolve({ filter: new RegExp(`^${vocabulary}$`) }, () => ({
      path: "../dist/vocabulary.cjs",
      external: true
    }))
    for (const [file, probe, answer] of effectProbes) {
      build.onLoad({ filter: new RegExp(`effect.dist.esm.${file.replace("/", ".")}\\.js$`) }, async ({ path }) => {
        const text = await readFile(path, "utf8")
        assert(text.includes(probe), `${path} no longer has ${probe}`)
        return { contents: text.replaceAll(probe, answer) }
      })
    }
  }
}

/** Only the stand-in is bundled. What that requires is looked for where AWR is installed. */
const installedSqlite = {
  name: "installed-sqlite",
  setup(build) {
    build.onResolve({ filter: /^better-sqlite3(\/|$)/ }, ({ path }) =>
      path === "better-sqlite3" ? { path: join(import.meta.dirname, "sqlite-loader.cjs") } : { path, external: true }
    )
  }
}

// esbuild escapes strings, but not regular expressions.
const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`

/** Files that are imported as their text. */
export const loader = { ".md": "text", ".yaml": "text" }

export const bundle = async (root, name) => {
  const { outputFiles } = await build({
    absWorkingDir: root,
    entryPoints: [`src/main/${name}.ts`],
    bundle: true,
    platform: "node",
    target: "node20",
    format: "cjs",
    minify: !process.env.AWR_READABLE_BUILD,
    write: false,
    loader,
    // A script that is run from a code cache has no module loader, so import() must become require().
    supported: { "dynamic-import": false },
    // It is only given to createRequire, which takes a path as well.
    define: { "import.meta.url": "__filename" },
    plugins: [quickStart, installedSqlite, noteLicences],
    logLevel: "warning"
  })
  await writeFile(join(root, `dist/${name}.cjs`), outputFiles[0].text.replace(/[\x80-\uffff]/g, escaped))
}

/** The one encoding that AWR counts in, which spares an install the tokenizer's other 28 MB. */
export const bundleVocabulary = (root) =>
  build({
    absWorkingDir: root,
    stdin: { contents: `export { countTokens } from "${vocabulary}"`, resolveDir: root },
    outfile: "dist/vocabulary.cjs",
    bundle: true,
    platform: "node",
    charset: "utf8",
    minifyWhitespace: true,
    plugins: [noteLicences],
    logLevel: "warning"
  })
