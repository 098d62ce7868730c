// What a file is, by the conventions of the common languages.
import picomatch from "picomatch"

export const isCode = (path: string) =>
  /\.(?:[cm]?[jt]sx?|vue|svelte|pyi?|go|rs|rb|java|kts?|scala|cs|fs|swift|php|exs?|erl|dart|c|cc|cpp|cxx|hh?|hpp|m|lua|pl|t|r|jl|hs|clj|zig|sh|bash|bats|ps1|feature)$/i.test(
    path
  )

/** Runners collect these by name, so a test that moves out of such a file no longer runs. */
export const isNamedAsTest = (path: string) =>
  /(?:^|\/)(?:test[_-][^/]*|tests?|[^/]*[._-](?:tests?|spec|cy))\.\w+$|(?:Tests?|Spec|IT)\.\w+$|\.(?:bats|t|feature)$/.test(
    path
  ) && isCode(path)

export const isDocument = (path: string) =>
  /\.(?:mdx?|markdown|rst|adoc|org)$|(?:^|\/)(?:README|LICENSE|CHANGELOG|CHANGES|NOTICE|AUTHORS|CONTRIBUTING)(?:\.txt)?$/i.test(
    path
  ) ||
  (/(?:^|\/)docs?\//.test(path) && !isCode(path))

const inTestFolder = /(?:^|\/)(?:tests?|__tests__|specs?|e2e)\//i
const isTestData =
  /(?:^|\/)(?:testdata|__snapshots__|__mocks__|__fixtures__|snapshots)\/|\.(?:snap|golden)$|(?:^|\/)conftest\.py$/

/** Tests and what they read. `patterns` are the manifest's, for where the conventions do not find them. */
export const isTestFile = (patterns: ReadonlyArray<string> = []) => {
  const isListed = patterns.length > 0 ? picomatch([...patterns], { dot: true }) : () => false
  return (path: string) =>
    isListed(path) || isNamedAsTest(path) || isTestData.test(path) || (inTestFolder.test(path) && !isDocument(path))
}
