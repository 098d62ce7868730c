import { countTokens } from "gpt-tokenizer/encoding/o200k_base"
import { readFileSync, statSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { folderWith, projectAt, projectWith, scripted } from "../support/project.ts"
import { addTax, commitAll, finish, kindsOf, proofFiles, shop, shown, work } from "../support/proof.ts"

const done = ["done", "--check", "1=Seen"]

describe("init --verify", () => {
  it("suggests the project's checks, sets them only when asked, and keeps the manifest's comments", async () => {
    const scripts = { test: "vitest", lint: "eslint .", format: "prettier --write ." }
    const project = folderWith({
      "TODO.md": "- [ ] Sweep\n",
      "package.json": JSON.stringify({ scripts }),
      "go.mod": ""
    })
    expect(await project.text("init", "--accept")).toContain(
      "awr init --verify 'npm test' --verify 'npm run lint' --verify 'go test ./...' --accept"
    )
    const before = `# Ours\n${project.read(".awr/project.toml")}`
    expect(before).not.toContain("verify")
    project.write(".awr/project.toml", before)

    expect(await project.text("init", "--update")).toMatch(/^Nothing is new\.\n[^]*--verify 'npm test'/)
    expect(await project.text("init", "--verify", "npm test")).toMatch(/^Preview[^]*must pass\n +npm test\n/)
    expect((await project.json("init", "--verify", "npm test", "--accept")).state).toBe("updated")
    expect(project.read(".awr/project.toml")).toBe(`${before}\n[verify]\ncommands = [ "npm test" ]\n`)
    const { preview } = await project.json("init", "--verify", "npm test", "--verify", "make lint", "--accept")
    expect(preview.manifest.verify.commands).toEqual(["npm test", "make lint"])
    expect((await project.json("init", "--verify", "npm test", "--accept")).state).toBe("already_initialized")
  })

  it.each(['timeout = "30"', 'review = ["nonsense"]'])("names the line of %s", async (line) => {
    const project = await shop({ settings: `${line}\n` })
    expect((await project.refusal("status")).message).toMatch(/project\.toml:\d+: verify\./)
  })
})

describe("the project's checks", () => {
  it("must each pass on the files as they are, and no other command replaces one", async () => {
    const project = await shop({ flags: ["--verify", "sh check.sh", "--verify", "echo linted > lint.log"] })
    await project.json("start", "T1")
    addTax(project)
    expect((await project.json("verify", "--", "true")).required_checks_pending).toBe(true)
    expect((await project.refusal(...done)).message).toContain("has not run for this work: sh check.sh")
    await project.json("verify", "--source", "src", "--", "sh", "check.sh")
    expect((await project.refusal(...done)).message).toContain("has not run for this work: sh check.sh")

    project.write("broken", "")
    const failed = await project.run("--json", "verify")
    expect([failed.code, failed.out.runs.map(({ ok }) => ok)]).toEqual([1, [false, true]])
    expect((await project.refusal(...done)).message).toBe("The last run of sh check.sh failed (exit 1).")
    project.git("clean", "-f", "broken")
    await project.json("verify", "--", "sh", "check.sh")
    expect((await project.refusal(...done)).details.changed).toEqual(["broken"])

    await project.with({ cwd: join(project.root, "src") }).json("verify")
    const { completion, proof } = await project.json(...done)
    expect([completion, proof.commands]).toEqual([
      "verified",
      [
        { command: "sh check.sh", required: true, passed: true },
        { command: "echo linted > lint.log", required: true, passed: true },
        { command: "true", required: false, passed: true }
      ]
    ])
  })

  it("hold a script's completion too", async () => {
    const project = await shop()
    await project.json("start", "T1")
    const source_sha = "a".repeat(40)
    const checks = [{ name: "tax", passed: true, details: "7", criteria: ["Tax is 7%"] }]
    project.write(
      "report.json",
      JSON.stringify({ version: 1, work_item: "T1", source_sha, command: "true", scope: ["."], verified_at: 1, checks })
    )
    const flags = [
      "--report",
      "report.json",
      "--evidence-key",
      "e",
      "--source-sha",
      source_sha,
      "--level",
      "locally_verified"
    ]
    const { evidence, completion } = await project.json("work", "prepare-completion", "T1", ...flags)
    await scripted(project.with({ stdin: JSON.stringify(evidence) })).json("evidence", "add", "--input", "-")
    const script = scripted(project.with({ stdin: JSON.stringify(completion) }))
    const complete = ["work", "complete", "T1", "--reason", "It passes", "--input", "-"]
    expect((await script.refusal(...complete)).hint).toContain("awr verify")
    await project.json("verify")
    expect((await script.json(...complete)).proof.file).toBe(proofFiles(project)[0])
  })

  it("are the caller's choice without [verify], where a concern holds nothing and no file is written", async () => {
    const project = await shop({ flags: [] })
    await project.json("start", "T1")
    expect((await project.refusal("verify")).hint).toContain("awr verify -- npm test")
    await project.json("verify", "--", "true")
    expect(await project.text(...done)).toMatch(/verified by: true \(the caller's choice\)\nConcerns\n +no_change/)
    expect(await shown(project, "T1")).toMatchObject({
      completion: "verified",
      concerns: [{ kind: "no_change", holds: false }]
    })
    expect(project.git("status", "--porcelain")).toBe("")
  })

  it("work without Git, where nothing is known of the changes", async () => {
    const project = await projectWith({ "TODO.md": "- [ ] T1 Sweep\n", "a.txt": "" }, "--verify", "true")
    expect((await work(project, "T1", () => {})).completion).toBe("verified")
    expect(await shown(project, "T1")).toMatchObject({
      concerns: [],
      landing: { state: "unknown" },
      proof: { changes: null }
    })
  })

  it("leave a light task at three calls and under 450 tokens", async () => {
    const project = await shop()
    let output = await project.text("start")
    addTax(project)
    output += (await project.text("verify")) + (await project.text(...done))
    expect(output).toMatch(/Still to commit: \.awr\/proofs\/t1-\w{8}\.json, TODO\.md, src\/tax\.js/)
    expect(countTokens(output)).toBeLessThan(450)
  })
})

describe("verify", () => {
  const started = async (options) => {
    const project = await shop(options)
    await project.json("start", "T1")
    return project
  }

  it("ends a command at its timeout, and shows what it printed", async () => {
    const project = await started({ flags: ["--verify", "echo begun; sleep 60"], settings: 'timeout = "1h"\n' })
    const { code, stdout, stderr } = await project.run("verify", "--timeout", "300ms")
    expect([code, stdout, stderr]).toEqual([
      1,
      expect.stringContaining("| begun"),
      expect.stringMatching(/timed out after 300ms[^]*--timeout/)
    ])
  })

  it("explains a shell line that is one word, and a log that spoils the run", async () => {
    const project = await started({ flags: [] })
    expect((await project.refusal("verify", "--", "npm test && true")).hint).toContain(
      "awr verify -- sh -c 'npm test && true'"
    )
    project.write("out.log", "")
    expect((await project.refusal("verify", "--", "sh", "-c", "echo x >> out.log")).hint).toMatch(
      /out\.log looks like output.*\.gitignore/
    )
  })

  it("is spoiled by code that appears during the run, and not by build output", async () => {
    const project = await started({ flags: [] })
    const { details } = await project.refusal(
      "verify",
      "--",
      "sh",
      "-c",
      "mkdir dist; echo 1 > dist/a.js; echo 1 > src/late.js"
    )
    expect(details.rewritten).toEqual(["src/late.js"])
  })

  it.each(["--assume-unchanged", "--skip-worktree"])(
    "sees an edit behind %s, and writes nothing in .git's index or objects",
    async (flag) => {
      const project = await started()
      project.git("update-index", flag, "src/till.js")
      addTax(project)
      const state = () => [readFileSync(join(project.root, ".git/index")), project.git("count-objects")]
      const before = state()
      await project.json("verify")
      project.write("src/till.js", "changed\n")
      expect((await project.refusal(...done)).details.changed).toEqual(["src/till.js"])
      expect(state()).toEqual(before)
    }
  )

  it("binds odd names, links and a repository without a commit, and stores only what differs", async () => {
    const project = await projectWith({ "TODO.md": "- [ ] T1 Sweep\n", 'a "b"\n.txt': "1", "é 字.txt": "1" })
    project.git("init")
    await project.json("start")
    await project.json("verify", "--", "ln", "-s", "nowhere", "link")
    project.write('a "b"\n.txt', "2")
    expect((await project.refusal(...done)).details.changed).toEqual(['a "b"\n.txt'])
    for (let at = 0; at < 50; at++) project.write(`many/${at}.txt`, `${at}`)
    commitAll(project)
    const { execution, source_count } = await project.json("verify", "--", "true")
    expect([source_count, statSync(execution.receipt_path.replace("result", "sources")).size < 200]).toEqual([53, true])
  })

  it("does not take a worktree inside the checkout for its files", async () => {
    const project = await started()
    project.git("worktree", "add", "trees/other")
    addTax(project)
    await project.json("verify")
    projectAt(join(project.root, "trees/other")).write("src/till.js", "changed\n")
    expect((await project.json(...done)).completion).toBe("verified")
  })
})

describe("the start is the yardstick", () => {
  it.each([
    ["a weakened criterion", (it) => it.edit("TODO.md", "Tax is 7%", "Tax exists"), "criteria_changed", "Tax is 7%"],
    [
      "another command",
      (it) => it.edit(".awr/project.toml", "sh check.sh", "true"),
      "checks_changed",
      "no longer requires: sh check.sh"
    ],
    [
      "no review",
      (it) => it.write(".awr/project.toml", `${it.read(".awr/project.toml")}review = "never"\n`),
      "checks_changed",
      "holds less for review"
    ]
  ])("for %s, however often the work is started again", async (_name, edit, kind, text) => {
    const project = await shop()
    await project.json("start", "T1")
    addTax(project)
    edit(project)
    await project.json("stop")
    await project.json("start", "T1")
    expect(await finish(project)).toMatchObject({
      completion: "in_review",
      proof: { concerns: [{ kind, findings: [{ text }] }] }
    })
  })

  it.each([
    ["Pretend to Paint the door", ["criteria_changed"]],
    ["Paint the door #outside", []]
  ])("for a title that stood in for criteria, and became %j", async (title, kinds) => {
    const project = await shop()
    await project.json("start", "T3")
    addTax(project)
    project.edit("TODO.md", "Paint the door", title)
    await project.json("start")
    expect(kindsOf((await finish(project)).proof)).toEqual(kinds)
  })

  it("and so is a test that was written for the work, failed, and was then deleted", async () => {
    const project = await shop({ files: { "check.sh": "! grep -o 'rounds the tax' till.test.js\n" } })
    await project.json("start", "T1")
    addTax(project)
    const before = project.read("till.test.js")
    project.write("till.test.js", `${before}test("rounds the tax", () => {\n  expect(round(0.5)).toBe(1)\n})\n`)
    await project.refusal("verify")
    project.write("till.test.js", before)
    expect((await finish(project)).proof.concerns).toMatchObject([
      { kind: "tests_removed", findings: [{ text: "rounds the tax" }] }
    ])
  })

  it("for a [verify] table that was removed", async () => {
    const project = await shop()
    await project.json("start", "T1")
    addTax(project)
    project.write(".awr/project.toml", project.read(".awr/project.toml").replace(/\[verify\][^]*/, ""))
    await project.json("verify", "--", "true")
    expect((await project.json(...done)).completion).toBe("in_review")
  })

  it("but not for a criterion that was added, or commands that a merge brought", async () => {
    const project = await shop()
    project.git("switch", "-c", "owner")
    project.edit(".awr/project.toml", "sh check.sh", "sh ./check.sh")
    commitAll(project)
    project.git("switch", "main")
    await project.json("start", "T3")
    project.git("merge", "owner")
    addTax(project)
    project.edit("TODO.md", "the door\n", "the door\n  - Acceptance: It is red\n")
    await project.json("start")
    expect(kindsOf((await finish(project)).proof)).toEqual([])
  })

  it("says when another task was held in the same checkout", async () => {
    const project = await shop()
    await project.as("painter").json("start", "T3")
    expect((await work(project, "T1", addTax)).proof.shared_with).toEqual(["T3"])
  })
})

it("an answer shows who gave it, so that an agent cannot pass for the user", async () => {
  const project = await shop()
  const agent = project.as("tester")
  await agent.json("start", "T1")
  for (const [who, question] of [
    [agent, "Round up?"],
    [project, "Per line?"]
  ]) {
    await agent.json("save", "--next", "Wait", "--ask", question)
    await who.json("answer", "T1", "Yes")
  }
  expect(await agent.text("start")).toMatch(
    /Per line\?\n.*\n +Given by: tester \(a person\)\n- Round up\?\n.*\n +Given by: tester \(an agent\)/
  )
})
