// The commands that a project's build files suggest as its checks. They are only ever set when asked for.
import * as Effect from "effect/Effect"
import { InvalidInput } from "../../../services/domain/errors.ts"
import { Files } from "../../../services/Files.ts"
import { limits } from "../../../services/domain/limits.ts"
import { definitionsIn } from "../../../services/domain/proof/reach.ts"
import type { Manifest } from "../../../services/domain/sources/manifest.ts"

const byBuildFile: ReadonlyArray<readonly [RegExp, string]> = [
  [/^Cargo\.toml$/, "cargo test"],
  [/^go\.mod$/, "go test ./..."],
  [/^(?:pytest\.ini|conftest\.py)$/, "python3 -m pytest"],
  [/^pom\.xml$/, "mvn test"],
  [/^gradlew$/, "./gradlew test"],
  [/^mix\.exs$/, "mix test"],
  [/^\.rspec$/, "bundle exec rspec"],
  [/^[^/]+\.sln$/, "dotnet test"],
  [/^deno\.jsonc?$/, "deno test"]
]

/** Each installs exactly what its lockfile says. Of one language's lockfiles the first counts, as it does for the checks. */
const byLockfile: ReadonlyArray<ReadonlyArray<readonly [lockfile: string, command: string]>> = [
  [
    ["pnpm-lock.yaml", "pnpm install --frozen-lockfile"],
    [".yarnrc.yml", "yarn install --immutable"],
    ["yarn.lock", "yarn install --frozen-lockfile"],
    ["bun.lock", "bun install --frozen-lockfile"],
    ["package-lock.json", "npm ci"],
    ["npm-shrinkwrap.json", "npm ci"]
  ],
  [
    ["uv.lock", "uv sync --locked"],
    ["poetry.lock", "poetry install"]
  ],
  [["Gemfile.lock", "bundle install"]],
  [["mix.lock", "mix deps.get"]],
  [["composer.lock", "composer install"]]
]

const namesAtRoot = Effect.flatMap(Files, (files) => files.list(".")).pipe(
  Effect.map((entries) => entries.map(({ name }) => name))
)

/** What readies a fresh copy of the project for its checks. Cargo and Go fetch what they need by themselves. */
export const suggestedPrepare = Effect.map(
  namesAtRoot,
  (names) =>
    byLockfile.flatMap((language) => language.find(([lockfile]) => names.includes(lockfile))?.[1] ?? []).join(" && ") ||
    undefined
)

export const suggestedChecks = Effect.gen(function* () {
  const files = yield* Files
  const names = yield* namesAtRoot
  const textOf = (path: string) => Effect.orElseSucceed(files.readText(path, limits.inputBytes), () => "")

  const scripts = definitionsIn("package.json", yield* textOf("package.json"))
  const manager =
    [
      ["pnpm-lock.yaml", "pnpm"],
      ["yarn.lock", "yarn"],
      ["bun.lock", "bun"]
    ].find(([lock]) => names.includes(lock ?? ""))?.[1] ?? "npm"
  const ofPackage = ["test", "lint", "typecheck"]
    .filter((name) => scripts.has(name) && !/no test specified|--(?:fix|write)\b/.test(scripts.get(name) ?? ""))
    .map((name) => (name === "test" && manager !== "bun" ? `${manager} test` : `${manager} run ${name}`))

  const targets = definitionsIn("Makefile", yield* textOf("Makefile"))
  const ofMake = ["test", "check"]
    .filter((name) => targets.has(name))
    .slice(0, 1)
    .map((name) => `make ${name}`)
  const usesPytest = /\bpytest\b/.test(
    (yield* Effect.forEach(["pyproject.toml", "setup.cfg", "tox.ini"], textOf)).join()
  )
  const runner = names.includes("uv.lock")
    ? "uv run pytest"
    : names.includes("poetry.lock")
      ? "poetry run pytest"
      : "python3 -m pytest"
  const ofOthers = [
    ...byBuildFile.flatMap(([file, command]) => (names.some((name) => file.test(name)) ? command : [])),
    ...(usesPytest ? ["python3 -m pytest"] : [])
  ]
  // A project's own target usually wraps its language's runner.
  return [
    ...ofPackage,
    ...(ofMake.length > 0 && ofPackage.length === 0
      ? ofMake
      : [...new Set(ofOthers)].map((it) => it.replace("python3 -m pytest", runner)))
  ]
})

/** Adds to the commands that are required already. */
export const withChecks = Effect.fnUntraced(function* (
  manifest: Manifest,
  added: ReadonlyArray<string> = [],
  prepare?: string
) {
  const commands = [...new Set([...(manifest.verify?.commands ?? []), ...added])]
  if (commands.length > 0) {
    const checked: Manifest = { ...manifest, verify: { ...manifest.verify, commands, ...(prepare && { prepare }) } }
    return checked
  }
  if (prepare === undefined) return manifest
  return yield* new InvalidInput({
    message: "--prepare readies a copy for the project's checks, and it has none.",
    hint: "Name one with --verify COMMAND."
  })
})
