import { describe, expect, it } from "vitest"
import * as gates from "../../src/services/domain/completion/gates.ts"

const sha = "a".repeat(40)
const otherSha = "b".repeat(40)
const passes = undefined

/** Each case is a title, the input, and the refusal's message or `passes`. */
const describeGate = (name, gate, decide, cases) =>
  describe(`gate ${gate}, ${name},`, () => {
    for (const [title, input, message] of cases) {
      it(`${message === passes ? "passes" : "refuses"} ${title}`, () => {
        const refusal = decide(input)
        if (message === passes) expect(refusal).toBeUndefined()
        else expect(refusal).toMatchObject({ _tag: "EvidenceMissing", message, details: { gate } })
      })
    }
  })

const mapped = (...criteria) => criteria.map((criterion) => ({ criterion, evidence: ["run-1"] }))

describeGate(
  "the criteria",
  2,
  ({ criteria = ["Adds", "Rounds"], acceptance }) => gates.criteriaGate(criteria, { acceptance }),
  [
    ["each mapped once, in any order", { acceptance: mapped("Rounds", "Adds") }, passes],
    ["work without any", { criteria: [], acceptance: [] }, "The work has no acceptance criteria."],
    [
      "a repeat in the ledger",
      { criteria: ["Adds", "Adds"], acceptance: mapped("Adds") },
      'The ledger repeats the criterion "Adds".'
    ],
    ["one mapped twice", { acceptance: mapped("Adds", "Rounds", "Adds") }, '"Adds" is mapped twice.'],
    ["one too many", { acceptance: mapped("Adds", "Rounds", "Flies") }, '"Flies" is not a current criterion.'],
    ["another spelling", { acceptance: mapped("adds", "Rounds") }, '"adds" is not a current criterion.'],
    ["an empty text", { acceptance: mapped("Adds", "Rounds", "") }, '"" is not a current criterion.'],
    ["one left out", { acceptance: mapped("Adds") }, '"Rounds" has no evidence.'],
    [
      "one mapped to nothing",
      { acceptance: [...mapped("Adds"), { criterion: "Rounds", evidence: [] }] },
      '"Rounds" has no evidence.'
    ]
  ]
)

describeGate(
  "the evidence",
  3,
  ({ demand, ...evidence }) =>
    gates.evidenceGate(
      { external_key: "E", work: "A", source_sha: sha, branch_id: null, level: "locally_verified", ...evidence },
      { work: "A", source_sha: sha, branch: null, level: "locally_verified", ...demand }
    ),
  [
    ["exactly what is demanded", {}, passes],
    ["that of the whole project", { work: null }, passes],
    ["the SHA in capitals", { source_sha: "A".repeat(40) }, passes],
    ["the same side branch", { branch_id: "side", demand: { branch: "side" } }, passes],
    ["a higher level", { level: "released" }, passes],
    ["that of other work", { work: "B" }, "The evidence E belongs to other work."],
    ["another SHA", { source_sha: otherSha }, "The evidence E is for another source SHA."],
    ["no SHA", { source_sha: null }, "The evidence E is for another source SHA."],
    ["a side branch for main", { branch_id: "side" }, "The evidence E is on another branch."],
    ["main for a side branch", { demand: { branch: "side" } }, "The evidence E is on another branch."],
    ...[
      ["unknown", "designed"],
      ["designed", "implemented"],
      ["implemented", "locally_verified"],
      ["locally_verified", "real_environment_validated"],
      ["real_environment_validated", "release_candidate"],
      ["release_candidate", "released"]
    ].map(([level, demanded]) => [
      `${level} for ${demanded}`,
      { level, demand: { level: demanded } },
      `The evidence E is ${level}, below ${demanded}.`
    ])
  ]
)

describeGate("the report's place", 4, (path) => gates.placeGate(path, ["work.yaml", "backlog", "specs/*/tasks.md"]), [
  ...[
    "report.json",
    ".awr/artifacts/report.json",
    ".awr-notes/report.json",
    "work.yaml.json",
    "backlog-2/report.json",
    "specs/one/report.json"
  ].map((path) => [path, path, passes]),
  ...["work.yaml", "backlog/task-1.md", "specs/one/tasks.md", ".awr/journal.db", ".awr/artifacts-2/report.json"].map(
    (path) => [path, path, `${path} cannot serve as a report.`]
  )
])

describeGate("the report's hash", 4, (sha256) => gates.hashGate({ locator: "r.json", sha256 }, "abc1"), [
  ["the same hash", "abc1", passes],
  ["the same hash, prefixed and in capitals", "sha256:ABC1", passes],
  ["another hash", "abc2", "r.json has changed since it was recorded."],
  ["no hash", null, "r.json has changed since it was recorded."]
])

const run = { source_sha: sha, command: "npm test", scope: ["src", "test"], verified_at: 1000 }

describeGate(
  "agreement with the evidence",
  5,
  ({ evidence, now = 2000, ...report }) =>
    gates.agreementGate({ work_item: "A", ...run, ...report }, { locator: "r.json", ...run, ...evidence }, "A", now),
  [
    ["the same facts", {}, passes],
    ["the scope in another order", { scope: ["test", "src"] }, passes],
    ["a report of this very moment", { now: 1000 }, passes],
    ["one a millisecond ahead", { now: 999 }, "The report r.json is dated in the future."],
    ["other work", { work_item: "B" }, "The report r.json is about B."],
    ["another SHA", { source_sha: otherSha }, "The report r.json names another source SHA."],
    ["another command", { command: "true" }, "The report r.json names no command, or another."],
    [
      "a blank command in both",
      { command: " ", evidence: { command: " " } },
      "The report r.json names no command, or another."
    ],
    ["a narrower scope", { scope: ["src"] }, "The report r.json names no scope, or another."],
    ["a wider scope", { scope: ["src", "test", "docs"] }, "The report r.json names no scope, or another."],
    ["an empty scope in both", { scope: [], evidence: { scope: [] } }, "The report r.json names no scope, or another."],
    ["another time", { verified_at: 1001 }, "The report r.json names another time."]
  ]
)

const check = (fields) => ({ name: "unit", passed: true, details: "3 passed", criteria: ["Adds"], ...fields })

describeGate("the checks", 6, (checks) => gates.checksGate({ checks }, ["Adds", "Rounds"]), [
  ["passing, named and detailed ones", [check(), check({ name: "lint", criteria: [] })], passes],
  ["a result in place of details", [check({ details: undefined, result: "3 passed" })], passes],
  ["none", [], "The report has no checks."],
  ["one name twice", [check(), check()], 'Two checks are named "unit".'],
  ["a blank name", [check({ name: " " })], "A check has no name."],
  ["a failure after a pass", [check(), check({ name: "lint", passed: false })], 'The check "lint" did not pass.'],
  ["no details", [check({ details: undefined })], 'The check "unit" has no details.'],
  ["blank details", [check({ details: " \n" })], 'The check "unit" has no details.'],
  [
    "a foreign criterion",
    [check({ criteria: ["Adds", "Flies"] })],
    'The check "unit" cites "Flies", which is not a current criterion.'
  ]
])

const covering = (...checks) => ({ checks: checks.map((criteria) => check({ criteria })) })

describeGate("coverage", 7, (reports) => gates.coverageGate(reports, ["Adds", "Rounds"]), [
  ["one check of everything", [covering(["Adds", "Rounds"])], passes],
  ["a check for each", [covering(["Adds"], ["Rounds"])], passes],
  ["a report for each", [covering(["Adds"]), covering(["Rounds"])], passes],
  ["a criterion left out", [covering(["Adds"], ["Adds"])], 'No check in the report covers "Rounds".'],
  ["no report", [], 'No check in the report covers "Adds".']
])
