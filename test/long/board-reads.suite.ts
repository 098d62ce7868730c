// What the board's server tells of runs, diffs and lanes, with real Git and real processes.
import { describe, expect, it } from "vitest"
import { allCards, selectCards } from "../../src/programs/board/select.ts"
import { busyShop } from "../support/board-shop.ts"
import { boardOf } from "../support/board.ts"
import { worktreeOf } from "../support/project.ts"
import { addTax, dropTaxTest, shop, work } from "../support/proof.ts"

describe("the board's reads", () => {
  it("keep a failure listed past a run that rewrites a source or is killed, until a check passes", async () => {
    const project = await shop({ flags: ["--allow-writes"] })
    await project.json("start", "T1")
    const board = await boardOf(project)
    const verify = (line) => project.run("verify", "--", "sh", "-c", line)
    const failures = async () => (await board.pulse()).needs.flatMap(({ run }) => run ?? [])
    await verify("exit 3")
    await verify("echo more >> src/till.js")
    expect(await failures()).toEqual(["verify-1"])
    await verify("kill -9 $$")
    expect(await failures()).toEqual(["verify-1"])
    expect((await board.item("T1")).runs.map(({ status }) => status)).toEqual(["failed", "failed", "failed"])
    await verify("true")
    expect(await failures()).toEqual([])
  })

  it("give what was seen, the diff and the place of work that was finished in another worktree", async () => {
    const project = await shop()
    await work(worktreeOf(project, "side").as("builder"), "T1", addTax)
    const board = await boardOf(project)
    const { criteria, notes } = await board.item("T1")
    expect(criteria).toMatchObject([{ text: "Tax is 7%", seen: "Seen" }])
    expect(Object.fromEntries(notes)["Where it has landed"]).toContain("side")
    expect((await board.ask("diff?key=T1")).files).toMatchObject([{ path: "src/tax.js", change: "new", added: 1 }])
  })

  it("cut a long diff and a long log, name the way to the rest, and withhold secrets", async () => {
    const token = `ghp_${"a1B2".repeat(9)}`
    const project = await shop({ files: { "check.sh": `seq 5000; echo ghp_$(printf a1B2%.0s $(seq 9))\n` } })
    await work(project.as("builder"), "T1", () => {
      dropTaxTest(project)
      project.write("data.txt", "x".repeat(5000) + "\nrow".repeat(3000))
    })
    const board = await boardOf(project)
    const { files, rest } = await board.ask("diff?key=T1")
    expect(files.map(({ path, lines, lines_left_out }) => [path, lines.length, lines_left_out > 0])).toEqual([
      ["till.test.js", 7, false],
      ["data.txt", 500, true]
    ])
    expect(files[1].lines[1].text).toHaveLength(401)
    expect(await project.text(...rest.command.split(" ").slice(1))).toContain("No newline at end of file")

    const [log] = (await board.ask("output?run=verify-1")).logs
    expect(log.text).toContain("5000")
    expect(log.text).not.toMatch(new RegExp(`^4000$|${token}`, "m"))
    expect(project.read(log.rest.path.slice(project.root.length))).toContain(token)
  })

  it("give the same lanes from the index as from all the cards", async () => {
    const project = await busyShop()
    await project.json("work", "cancel", "ZH-3")
    const board = await boardOf(project)
    const all = allCards((await board.pulse()).cards, await board.plan())
    expect(await board.ask("cards")).toEqual(selectCards(all, { most: {} }))
  })
})
