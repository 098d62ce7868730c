import { randomBytes } from "node:crypto"
import { existsSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { findSecrets } from "../../src/services/domain/secrets/screen.ts"
import { folderWith, ledgerOf, orchard, projectWith, temporaryFolder } from "../support/project.ts"

const random = (length) => `Zq7${randomBytes(length).toString("hex")}`.slice(0, length)
const base64 = (text) => Buffer.from(text).toString("base64url")

/** Each is made up now: its text, and the part that must never be seen again. */
const credentials = () =>
  [
    (body) => `sk-${body}`,
    (body) => `ghp_${body}`,
    (body) => `github_pat_${body}`,
    (body) => `xoxb-12345-${body}`,
    (body) => `${base64('{"alg":"HS256"}')}.${base64('{"sub":"someone"}')}.${body}`,
    (body) => `-----BEGIN RSA PRIVATE ${"KEY"}----- ${body}`,
    (body) => `postgres://app:${body}@db/shop`,
    (body) => `Bearer ${body}`
  ]
    .map((form) => [form, random(36)])
    .concat([
      [(body) => `AKIA${body}`, random(16).toUpperCase()],
      [(body) => `Basic ${body}`, Buffer.from(`app:${random(20)}`).toString("base64")]
    ])
    .map(([form, body]) => ({ text: form(body), body }))

const categories = (text) => findSecrets(text).map(({ category }) => category)

const everythingUnder = (folder) =>
  existsSync(folder)
    ? readdirSync(folder, { recursive: true })
        .filter((path) => statSync(join(folder, path)).isFile())
        .map((path) => readFileSync(join(folder, path), "latin1"))
        .join()
    : ""

describe("the detectors", () => {
  it("see through full-width letters, invisible characters and escapes", () => {
    const body = random(36)
    for (const text of [`ｇｈｐ＿${body}`, `gh\u200bp_${body}`, `\\u0067hp_${body}`, `"line\\nghp_${body}"`]) {
      expect(findSecrets(`first\n${text}`)).toMatchObject([
        { category: "credential", signature: "github_token", line: 2 }
      ])
    }
  })

  it.each([
    ["password: hunter22", "labelled_value"],
    ["**API key**: 9f8e7d6c5b4a", "labelled_value"],
    ['{"client_secret": "a1b2c3d4e5"}', "labelled_value"],
    ["数据库密码：Xk29fjq1", "labelled_value"],
    ["password:\n  type: string\n  default: s3cr3tpw\nname: x", "labelled_value"],
    ['"token": {"type": "string", "example": "9f8e7d6c5b4a"}', "labelled_value"],
    ["password:\n  type: string\n  x-live: hunter2abc9", "labelled_value"],
    ['"api_key": {"type": "apiKey", "in": "header", "current": "9f8e7d6c5b4a"}', "labelled_value"],
    ["export SIGNING_KEY=9f8e7d6c5b4a", "environment_dump"],
    ["HOME=/home/me\nSHLVL=1", "environment_dump"],
    ["## Private prompt\n\nYou are a pirate.", "private_prompt"]
  ])("find %j", (text, category) => expect(categories(text)).toEqual([category]))

  it.each([
    "Reset the password: users ask for it weekly.",
    "Basic authentication and Bearer authentication are both supported.",
    "Use the sk-learn-based-pipeline for task-1234567890123456.",
    "max_token: 128000\np95 = 12.5 ms at commit 9c2bcdd50c7f18fac8a13686ce946d0ff61a3f1f",
    "Environment:\nPORT=3000\nexport NODE_ENV=production\nREGION: eu-west-1",
    "api_key: sk-xxx\nBOT_TOKEN=xoxb-your-bot-token\nsecret: ${SECRET}\npassword: [redacted]\ntoken: ***",
    "postgres://user:password@localhost/db and https://example.com:8080/a@b",
    "password:\n  type: string\nname:\n  example: Somebody99",
    "password:\n  type: string\n  pattern: ^[a-z0-9]{8,64}$\n  x-hash: pbkdf2-sha256\n  x-note: Has 12 letters\n  maxLength: 128",
    '"token": {"type": "http", "scheme": "bearer", "bearerFormat": "PASETO-v4-local", "x-ttl": "3600s"}',
    "secret:\n  mount: tls-cert-2024",
    "token = readToken(path)\nsecret: process.env.SECRET\npassword: true\nprivate_prompt: null",
    "令牌：每天刷新一次"
  ])("pass %j", (text) => expect(categories(text)).toEqual([]))
})

describe("a planted credential", () => {
  it("in a source blocks init, and appears in no output or draft", async () => {
    for (const [at, { text, body }] of credentials().entries()) {
      const path = ["GOALS.md", "TODO.md", "RULES.md"][at % 3]
      const project = folderWith({ [path]: `# Notes\n\n- [ ] Use ${text} here\n` })
      const drafts = temporaryFolder()
      const results = [
        await project.run("init", "--accept", "--json"),
        await project.run("init"),
        await project.run("init", "--write-draft", join(drafts, "intake.json")),
        await project.run("intake", "review", "--source", path, "--write-draft", join(drafts, "review.json")),
        await project.run("init", "--from-draft", join(drafts, "intake.json"), "--accept")
      ]
      expect(results[0].error).toMatchObject({
        code: "RuleViolation",
        details: { category: "credential", policy_version: 1, location: { line: 3 } }
      })
      expect(results.filter(({ code }) => code === 0)).toEqual([])
      expect(JSON.parse(readFileSync(join(drafts, "intake.json"), "utf8")).status).toBe("content_review_required")
      expect(results.at(-1).stderr).toContain("why the scan was blocked")
      expect(JSON.stringify(results) + everythingUnder(drafts)).not.toContain(body)
      expect(readdirSync(project.root)).toEqual([path])
    }
  })

  it("in an argument, a later edit, a report or a run's output reaches no output and no database", async () => {
    const project = await orchard()
    await project.json("start")
    const ledger = project.read("work-ledger.yaml")
    for (const { text, body } of credentials()) {
      project.write("secret.txt", text)
      const refused = [
        ["save", "--next", text],
        ["work", "create", "--title", text, "--accept"],
        ["verify", "--", "echo", text],
        ["search", text],
        ["status", text],
        ["handoff", "export", "--note", text],
        [
          "work",
          "prepare-completion",
          "CART-2",
          "--report",
          "secret.txt",
          "--evidence-key",
          "k",
          "--source-sha",
          "a".repeat(40),
          "--level",
          "released"
        ]
      ]
      const results = []
      for (const args of refused) results.push(await project.run(...args))
      project.edit("work-ledger.yaml", "Sum the basket", JSON.stringify(text))
      results.push(await project.run("--json", "source", "show", "work-ledger.yaml", "--content"))
      expect(results.filter(({ code }) => code === 0)).toEqual([])
      for (const args of [["work", "list"], ["start"], ["context", "compile"]])
        results.push(await project.json(...args))
      results.push(await project.run("handoff", "export"))
      project.write("work-ledger.yaml", ledger)
      results.push(await project.run("verify", "--", "cat", "secret.txt"))
      // A run's own logs are the one place that keeps what it printed.
      rmSync(join(project.root, ".awr/executions"), { recursive: true })
      expect(JSON.stringify(results) + everythingUnder(join(project.root, ".awr"))).not.toContain(body)
    }
  })

  it("is found where only parsing spells it out, and in the manifest", async () => {
    const body = random(36)
    const hidden = folderWith({ "work-ledger.yaml": ledgerOf({ id: "A", title: `"\\x67hp_${body}"` }) })
    expect((await hidden.refusal("init")).details.category).toBe("credential")
    const project = await orchard()
    project.edit(".awr/project.toml", "[project]", `# ghp_${body}\n[project]`)
    expect((await project.refusal("status")).message).toBe(
      ".awr/project.toml:1: This line holds a credential (github_token)."
    )
  })
})

describe("a doubtful value", () => {
  const doubtful = "password: demo2024x"

  const review = async (project, source, fill = (draft) => draft) => {
    const path = join(temporaryFolder(), "review.json")
    await project.run("intake", "review", "--source", source, "--write-draft", path)
    const draft = JSON.parse(readFileSync(path, "utf8"))
    const decisions = draft.assessment.findings.map(({ id }) => ({ finding_id: id, reason: "The public demo login" }))
    project.write("filled.json", JSON.stringify(fill({ ...draft, reviewer: "owner", reviewed_at: 1, decisions })))
    return ["intake", "review", "--from-review", "filled.json"]
  }

  it("in supporting prose withholds its section until it is reviewed", async () => {
    const project = await projectWith({ "README.md": `# Shop\n\nFruit.\n\n## Demo\n\n${doubtful}\n` })
    expect(await project.json("search", "demo")).toMatchObject({
      total: 0,
      source_warnings: [{ category: "labelled_value", line: 7 }]
    })
    expect((await project.json("search", "fruit")).total).toBe(1)
    await project.json(...(await review(project, "README.md")))
    expect(await project.json("search", "demo2024x")).toMatchObject({ total: 1, source_warnings: [] })
  })

  it("in a ledger blocks it until a review, which no write of AWR's voids and any edit does", async () => {
    const project = folderWith({
      "work-ledger.yaml": `${ledgerOf({ id: "A" })}    summary: ${JSON.stringify(doubtful)}\n`
    })
    expect((await project.refusal("init", "--accept")).hint).toContain("awr intake review --source work-ledger.yaml")
    const accept = await review(project, "work-ledger.yaml")
    expect(await project.json(...accept)).toEqual(await project.json(...accept))
    await project.json("init", "--accept")
    expect((await project.json("start")).notes[0]).toContain("which any write would void")
    project.edit("work-ledger.yaml", "Do A", "Do B")
    expect(await project.json("work", "list")).toMatchObject({
      items: [{ title: "Withheld" }],
      source_warnings: [{ rule: "content_review_required" }]
    })
    expect((await project.refusal(...accept)).message).toContain("changed since")
  })

  it.each([
    ["Each finding", (draft) => ({ ...draft, decisions: [] })],
    ["Each finding", (draft) => ({ ...draft, decisions: [...draft.decisions, ...draft.decisions] })],
    ["reviewer", (draft) => ({ ...draft, reviewer: " " })],
    ["another project", (draft) => ({ ...draft, project_root: "/elsewhere" })],
    ["changed since", (draft) => ({ ...draft, decisions: [], assessment: { ...draft.assessment, findings: [] } })]
  ])("is not approved by a review that fails on: %s", async (words, spoil) => {
    const project = folderWith({ "notes.md": doubtful })
    expect((await project.refusal(...(await review(project, "notes.md", spoil)))).message).toContain(words)
  })

  it("cannot be approved if it is a credential; a clean file still gets its draft", async () => {
    const project = folderWith({ "notes.md": `ghp_${random(36)}`, "clean.md": "Hello" })
    expect((await project.refusal(...(await review(project, "notes.md")))).message).toContain("no review can approve")
    await project.json("intake", "review", "--source", "clean.md", "--write-draft", "draft.json")
    expect(JSON.parse(project.read("draft.json")).assessment.findings).toEqual([])
  })
})
