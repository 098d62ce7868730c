// What a file is, by the conventions of the common languages.
import picomatch from "picomatch"

export const isCode = (path: string) =>
  /\.(?:[cm]?[jt]sx?|vue|svelte|pyi?|go|rs|rb|java|kts?|scala|cs|fs|swift|php|exs?|erl|dart|c|cc|cpp|cxx|hh?|hpp|m|lua|pl|t|r|jl|hs|clj|zig|sh|bash|bats|ps1|feature)$/i.test(
    path
  )

const testNames: ReadonlyArray<readonly [language: RegExp, name: RegExp]> = [
  [/\.go$/, /_test\.go$/],
  [/\.py$/, /(?:^|\/)(?:test_[^/]*|tests?|[^/]*_test)\.py$/],
  [/\.rs$/, /(?:^|\/)tests\/(?:[^/]+|[^/]+\/main)\.rs$|(?:^|[/_])tests?\.rs$/],
  [
    /./,
    /(?:^|\/)(?:test[_-][^/]*|tests?|[^/]*[._-](?:tests?|test-d|spec|cy))\.\w+$|(?:Tests?|Spec|IT)\.\w+$|\.(?:bats|t|feature)$/
  ]
]

/** Runners collect these by name, so a test that moves out of such a file no longer runs. */
export const isNamedAsTest = (path: string) =>
  isCode(path) && (testNames.find(([language]) => language.test(path))?.[1].test(path) ?? false)

/** Places that runners pass over, and the names by which Go builds a file for one system only. */
export const isSetAside = (path: string) =>
  /(?:^|\/)(?:\.[^./][^/]*|_[^_/][^/]*|testdata|fixtures|vendor|node_modules|build|dist|venv|disabled|skip(?:ped)?|archived?|old)\//.test(
    path
  ) ||
  /(?:^|\/)\.[^/]*$|(?:(?:^|\/)_[^/]*|_(?:windows|darwin|linux|\w+bsd|plan9|solaris|aix|android|ios|js|wasm|386|amd64|arm(?:64)?|mips\w*|ppc64\w*|riscv64|s390x))_test\.go$/.test(
    path
  )

/** A runner loads these before the tests, so what they do at their top level reaches every test. */
export const isTestSetup = (path: string) =>
  /(?:^|\/)(?:conftest|__init__|(?:[\w-]+[._-])?setup(?:[._-]?(?:tests?|files?|env))?|spec_helper|test_helper)\.\w+$/i.test(
    path
  ) && isCode(path)

export const isDocument = (path: string) =>
  /\.(?:mdx?|markdown|rst|adoc|org)$|(?:^|\/)(?:README|LICENSE|CHANGELOG|CHANGES|NOTICE|AUTHORS|CONTRIBUTING)(?:\.txt)?$/i.test(
    path
  ) ||
  (/(?:^|\/)docs?\//.test(path) && !isCode(path))

export const isInTestFolder = (path: string) => /(?:^|\/)(?:tests?|__tests__|specs?|e2e)\//i.test(path)

const isTestData =
  /(?:^|\/)(?:testdata|__snapshots__|__mocks__|__fixtures__|snapshots)\/|\.(?:snap|golden)$|(?:^|\/)(?:conftest\.py|(?:(?:jest|vitest|tests?)[.-]setup|setup-?[Tt]ests?)\.\w+)$/

/** Tests and what they read. `patterns` are the manifest's, for where the conventions do not find them. */
export const isTestFile = (patterns: ReadonlyArray<string> = []) => {
  const isListed = patterns.length > 0 ? picomatch([...patterns], { dot: true }) : () => false
  return (path: string) =>
    isListed(path) || isNamedAsTest(path) || isTestData.test(path) || (isInTestFolder(path) && !isDocument(path))
}
