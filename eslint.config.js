import js from "@eslint/js"
import { readdirSync } from "node:fs"
import tseslint from "typescript-eslint"

// A barrel import drags the whole package into the bundle, and start-up pays for it.
const barrels = ["effect", "@effect/platform", "@effect/platform-node", "@effect/cli", "@effect/sql"].map((name) => ({
  name,
  message: `Import one module: import * as X from "${name}/X".`
}))

const foldersIn = (folder) =>
  readdirSync(new URL(`src/${folder}`, import.meta.url), { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => name)

const upwards = (folders, message) => ({ regex: `^(\\.\\.\\x2f)+(${folders.join("|")})\\x2f`, message })

const oneWay = "Imports point one way: main → layers → services, and main → programs → services."
const inwards = "Within programs, imports point one way: entry programs → runtime → commands → views → core."
const onlyCore = "Only programs/core writes to the journal. Add a use case there, and call it."

const noFixtures = { regex: "\\x2ffixtures\\x2f", message: "Production code imports nothing from fixtures/." }
const noCommits = { regex: "core\\x2fwrites\\x2fcommit", importNames: ["commit", "commitToLedger"], message: onlyCore }
const journalWrites = {
  selector:
    ":matches(MemberExpression > Identifier.property, ObjectPattern > Property > Identifier.key)[name=/^(record|transact|keepReceipt|beat)$/]",
  message: onlyCore
}

/** `no-restricted-imports` does not see `import()`, so those are matched as syntax. */
const forbid = (folder, imports, syntax = []) => ({
  files: [`src/${folder}/**`],
  rules: {
    "no-restricted-imports": ["error", { paths: barrels, patterns: [noFixtures, ...imports] }],
    "no-restricted-syntax": [
      "error",
      { selector: "Program > VariableDeclaration[kind!='const']", message: "Keep mutable state in a Layer or a call." },
      ...[noFixtures, ...imports].map(({ regex, message }) => ({
        selector: `ImportExpression[source.value=/${regex}/]`,
        message
      })),
      ...syntax
    ]
  }
})

const outerLayers = upwards(["layers", "main"], oneWay)
const programsBut = (...allowed) => foldersIn("programs").filter((name) => !allowed.includes(name))
const commands = foldersIn("programs/commands")

export default tseslint.config(
  { ignores: ["dist", "fixtures", "**/node_modules"] },
  js.configs.recommended,
  tseslint.configs.strict,
  {
    rules: {
      "no-undef": "off",
      "@typescript-eslint/no-unused-vars": ["error", { ignoreRestSiblings: true, argsIgnorePattern: "^_" }]
    }
  },
  { files: ["**/*.cjs"], rules: { "@typescript-eslint/no-require-imports": "off" } },
  forbid("services", [upwards(["layers", "programs", "main"], oneWay)]),
  forbid("layers", [upwards(["programs", "main"], oneWay)]),
  forbid("main", [noCommits], [journalWrites]),
  forbid("programs", [outerLayers, noCommits], [journalWrites]),
  forbid("programs/core", [
    outerLayers,
    { regex: `^(\\.\\.\\x2f){2,}(${programsBut("core").join("|")})\\x2f`, message: inwards }
  ]),
  forbid("programs/views", [outerLayers, noCommits, upwards(["commands"], inwards)], [journalWrites]),
  ...commands.map((word) =>
    forbid(
      `programs/commands/${word}`,
      [
        outerLayers,
        noCommits,
        {
          regex: `^\\.\\.\\x2f(\\.\\.\\x2fcommands\\x2f)?(${commands.join("|")})\\x2f`,
          message: "A command imports no other command. Move what they share to core or views."
        }
      ],
      [journalWrites]
    )
  )
)
