// Faults of the machine itself. They need Linux, `unshare` and Git.
import { spawnSync } from "node:child_process"
import { describe, expect, it } from "vitest"
import { bytesOf, damage, pageSize, underWay, viewsOf } from "../support/faults-damage.ts"
import { itSurvivesKills, withFault } from "../support/faults-processes.ts"
import { formatScenarios } from "../support/faults-scenarios.ts"
import { keepFiles, ledger, strayFiles } from "../support/faults-state.ts"
import { recover, rehearse } from "../support/faults-sweep.ts"
import { builtAwr, projectOf, temporaryFolder } from "../support/project.ts"

describe("a killed process", () => {
  for (const name of ["init", "start", "save", "done", "work create", "client install"]) itSurvivesKills(name)
  for (const name of Object.keys(formatScenarios)) itSurvivesKills(name)
})

/** Runs a script in a mount namespace of its own, where "$@" is the command. */
const withMounts = (project, script, words) => {
  const command = ["sh", "-ec", script, "sh", process.execPath, builtAwr, ...words]
  const { status, stdout, stderr } = spawnSync("unshare", ["--map-root-user", "--mount", ...command], {
    env: { ...project.env, ROOT: project.root, ASIDE: temporaryFolder() },
    encoding: "utf8"
  })
  return { code: status, stdout, stderr, error: stderr.startsWith("{") ? JSON.parse(stderr) : undefined }
}

/** Moves the project to a tmpfs with so much room left, runs the command, and brings back what it leaves. */
const onSmallDisk = (project, freeKiB, words) =>
  withMounts(
    project,
    `mount --bind "$ROOT" "$ASIDE"; mount -t tmpfs -o size=4m small "$ROOT"; cd "$ROOT"; cp -a "$ASIDE/." .
     cat /dev/zero >filler 2>/dev/null || truncate -s -${freeKiB}K filler
     "$@" || code=$?
     rm filler; find "$ASIDE" -mindepth 1 -delete; cp -a . "$ASIDE"; exit $code`,
    words
  )

describe("a full disk", { timeout: 600_000 }, () => {
  it.each(["init", "save", "stop"])("loses nothing of %s, wherever the room runs out", async (name) => {
    const rehearsal = await rehearse(name, ({ run }) => run())
    const problems = []
    let freeKiB = 0
    for (let code; code !== 0; freeKiB += name === "init" ? 36 : 16) {
      expect(freeKiB).toBeLessThan(2048)
      rehearsal.putBack()
      const result = onSmallDisk(rehearsal.project, freeKiB, rehearsal.words)
      code = result.code
      if (code !== 0 && !/disk space/.test(result.error?.hint)) problems.push(`${freeKiB} KiB: ${result.stderr}`)
      const { problem, done } = await recover(rehearsal)
      if (problem || (code === 0 && !done)) problems.push(`${freeKiB} KiB: ${problem ?? "acknowledged, but not done"}`)
    }
    expect(problems).toEqual([])
    expect(freeKiB).toBeGreaterThan(64)
  })

  it("lets uninstall remove the journal only once its copy is whole", async () => {
    const outcomes = new Set()
    for (let freeKiB = 100; !outcomes.has("kept whole"); freeKiB += 40) {
      expect(freeKiB).toBeLessThan(2048)
      const project = await projectOf({ id: "A" })
      await project.json("start")
      const { code, error } = onSmallDisk(project, freeKiB, ["--json", "uninstall", "--accept"])
      if (code !== 0) {
        expect(error.hint).toMatch(/space/)
        outcomes.add((await project.json("session", "list")).total === 1 ? "refused" : "lost")
        continue
      }
      const copy = await project.run("runtime", "check", ".awr/backups/uninstall-1/journal.db")
      outcomes.add(copy.code === 0 ? "kept whole" : `lost with ${freeKiB} KiB free`)
    }
    expect([...outcomes]).toEqual(["refused", "kept whole"])
  })
})

describe("a read-only mount", () => {
  const readOnly = (path) => `mount --bind "$ROOT/${path}" "$ROOT/${path}"; mount -o remount,bind,ro "$ROOT/${path}"`
  it.each([
    ["the project", readOnly("."), /writable/],
    ["the runtime folder", readOnly(".awr"), /writable/],
    ["the journal", readOnly(".awr/journal.db"), /AWR_JOURNAL/],
    ["the ledger", readOnly(ledger), /permissions/],
    [
      "the ledger's folder",
      `mount --bind "$ROOT/.awr" "$ASIDE"; ${readOnly(".")}; mount --bind "$ASIDE" "$ROOT/.awr"`,
      /permissions/
    ]
  ])("of %s refuses a write, names the cause and changes nothing", async (_, mounts, hint) => {
    const rehearsal = await rehearse("stop", ({ run }) => run())
    const { project, words, putBack } = rehearsal
    putBack()
    const { error } = withMounts(project, `${mounts}; cd "$ROOT"; "$@"`, words)
    expect(error).toMatchObject({ code: expect.stringMatching(/^(Storage|Io)$/), hint: expect.stringMatching(hint) })
    expect(await recover(rehearsal)).toEqual({ done: false })
  })
})

describe("one damaged page", { timeout: 600_000 }, () => {
  const eachPage = async (project, file, check) => {
    const putBack = keepFiles(project)
    const { length } = bytesOf(project, file)
    for (let start = 0; start < length; start += pageSize) {
      putBack()
      await check(damage(project, file, (bytes) => bytes.fill("garbage", start, start + pageSize)))
    }
  }

  it("of the index changes no answer, whichever it is", async () => {
    const project = await underWay()
    const before = await viewsOf(project)
    await eachPage(project, "index.db", async () => {
      expect(await viewsOf(project)).toEqual(before)
      const create = ["work", "create", "--title", "Only once", "--accept"]
      const { code, error } = await project.run("--json", ...create)
      if (code !== 0) expect(error.details).toMatchObject({ index_discarded: true, write_outcome: "unknown" })
      expect((await project.json("search", "once")).total).toBe(1)
    })
  })

  it("of the journal names the repair to each command that meets it, whichever it is", async () => {
    const project = await underWay()
    const hints = new Set()
    await eachPage(project, "journal.db", async (damaged) => {
      const status = await project.run("--json", "status")
      const save = await project.run("--json", "save", "--next", "More")
      for (const { error } of [status, save]) if (error) hints.add(error.hint)
      if (save.error) expect(bytesOf(project, "journal.db").equals(damaged)).toBe(true)
    })
    expect([...hints].filter((hint) => !/awr doctor.*awr runtime restore/.test(hint))).toEqual([])
    expect(hints.size).toBeGreaterThan(0)
  })
})

describe("git checkout in the middle of a write", () => {
  it.each([
    ["before its intent is recorded", "COMMIT journal", "SourceConflict"],
    ["while its text is staged", "chmodSync", "SourceConflict"],
    ["after the swap", `renamed ${ledger}`, undefined]
  ])("%s leaves the other branch's ledger, and the next command reads it", async (_, before, code) => {
    const project = await projectOf({ id: "A" })
    project.git("init", "--initial-branch=main")
    project.git("add", "-A")
    project.git("commit", "-m", "Begin")
    project.git("checkout", "-b", "other")
    project.edit(ledger, "Do A", "Do it otherwise")
    const theirs = project.read(ledger)
    project.git("commit", "-am", "Reword")
    project.git("checkout", "main")
    await project.spawn("status")

    const meddled = withFault(project, { meddle: { before, command: ["git", "checkout", "--force", "other"] } })
    const { error } = await meddled.spawn("--json", "work", "edit", "A", "--next-action", "Other", "--accept")
    expect([error?.code, project.read(ledger), strayFiles(project)]).toEqual([code, theirs, []])
    expect((await project.json("work", "list")).items[0].title).toBe("Do it otherwise")
  })
})
