import js from "@eslint/js"
import tseslint from "typescript-eslint"

// A barrel import drags the whole package into the bundle, and start-up pays for it.
const barrels = ["effect", "@effect/platform", "@effect/platform-node", "@effect/cli", "@effect/sql"].map((name) => ({
  name,
  message: `Import one module: import * as X from "${name}/X".`
}))

const mayNotImport = (folder, others) => ({
  files: [`src/${folder}/**`],
  rules: {
    "no-restricted-imports": [
      "error",
      {
        paths: barrels,
        patterns: others.map((other) => ({
          regex: `^(\\.\\./)+${other}/`,
          message: "Imports point one way: main → layers → services and main → programs → services."
        }))
      }
    ]
  }
})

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
  mayNotImport("services", ["layers", "programs", "main"]),
  mayNotImport("layers", ["programs", "main"]),
  mayNotImport("programs", ["layers", "main"]),
  mayNotImport("main", [])
)
