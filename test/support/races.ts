// Races between real processes. `npm test` runs one, `npm run test:long` a few rounds of each, and `npm run test:races` many.
import { setTimeout } from "node:timers/promises"
import { describe, expect, it } from "vitest"
import { connectToProcess } from "./mcp.ts"
import { projectOf, projectWith, worktreeOf } from "./project.ts"

const numbered = (count, prefix) => Array.from({ length: count }, (_, at) => `${prefix}-${at + 1}`)
const projectOfSize = (count) => projectOf(...numbered(count, "W").map((id) => ({ id })))

/** A race without a number of rounds is left out. */
const race = (title, rounds, body) => rounds && it(`${title}, ${rounds} times`, body)

export const describeRaces = (rounds) =>
  describe("real processes at once", { timeout: 0 }, () => {
    race("8 racers in two worktrees give one winner, and the losers its name", rounds.claim, async () => {
      const main = await projectOfSize(rounds.claim)
      const checkouts = [main, worktreeOf(main, "other")]
      for (const key of numbered(rounds.claim, "W")) {
        const racers = numbered(8, key).map((agent, at) => checkouts[at % 2].as(agent))
        const results = await Promise.all(racers.map((racer) => racer.spawn("start", key, "--json")))
        const winners = results.filter(({ code }) => code === 0).map(({ out }) => out.session.agent_id)
        expect(winners).toHaveLength(1)
        const told = results.filter(({ code }) => code !== 0).map(({ error }) => [error.code, error.details.holder])
        expect(told).toEqual(Array(7).fill(["ClaimConflict", winners[0]]))
      }
    })

    race("8 CLI and MCP claimers give one winner, and the losers its name", rounds.mixed, async () => {
      const project = await projectOfSize(rounds.mixed)
      const servers = await Promise.all(numbered(4, "server").map(() => connectToProcess(project)))
      for (const [round, work] of numbered(rounds.mixed, "W").entries()) {
        const byCli = numbered(4, `cli-${work}`).map((agent) =>
          project
            .as(agent)
            .spawn("start", work, "--json")
            .then(({ out, error }) => out ?? error)
        )
        // A running server is quicker off the mark, so it waits a varying while for the processes to catch up.
        const byMcp = servers.map(async ({ call }, at) => {
          await setTimeout((round % 10) * 40)
          return (await call("start", { work, agent: `mcp-${work}-${at}` })).structuredContent
        })
        const results = await Promise.all([...byCli, ...byMcp])
        const winners = results.filter(({ ok }) => ok).map(({ session }) => session.agent_id)
        expect(winners).toHaveLength(1)
        expect(results.filter(({ ok }) => !ok).map(({ code, details }) => [code, details.holder])).toEqual(
          Array(7).fill(["ClaimConflict", winners[0]])
        )
      }
    })

    race("8 bare starts get 8 different items", rounds.bare, async () => {
      const project = await projectOfSize(8 * rounds.bare)
      const taken = []
      for (const round of numbered(rounds.bare, "round")) {
        const results = await Promise.all(
          numbered(8, round).map((id) => project.conversation(id).spawn("start", "--json"))
        )
        taken.push(...results.map(({ out, stderr }) => out?.work.external_key ?? stderr))
      }
      expect(taken.sort()).toEqual(numbered(8 * rounds.bare, "W").sort())
    })

    race("16 writers on 16 items lose nothing", rounds.write, async () => {
      const project = await projectOfSize(16)
      const keys = numbered(16, "W")
      for (const round of numbered(rounds.write, "round")) {
        const results = await Promise.all(
          keys.map((key) => project.spawn("work", "edit", key, "--next-action", `${key} ${round}`, "--accept"))
        )
        expect(results.map(({ stderr }) => stderr).join("")).toBe("")
        const written = [...project.read("work-ledger.yaml").matchAll(/next_action: (.*)/g)].map(([, text]) => text)
        expect(written).toEqual(keys.map((key) => `${key} ${round}`))
      }
    })

    race("16 writers that tick and add to one checklist lose nothing", rounds.checklist, async () => {
      const titles = numbered(8 * rounds.checklist, "Chore")
      const listed = (mark, titles) => titles.map((title) => `- [${mark}] Do ${title} 好\r\n`)
      const project = await projectWith(
        { "a.js": "", "TODO.md": `# Tasks\r\n\r\n${listed(" ", titles).join("")}` },
        "--allow-writes"
      )
      const added = []
      for (const round of numbered(rounds.checklist, "round")) {
        const [finishing, adding] = [titles.slice(added.length, added.length + 8), numbered(8, round)]
        for (const title of finishing) {
          await project.as(title).json("start", `Do ${title} 好`)
          await project.as(title).json("verify", "--source", "a.js", "--", process.execPath, "-e", "")
        }
        const results = await Promise.all([
          ...finishing.map((title) => project.as(title).spawn("done", "--check", "1=Seen")),
          ...adding.map((title) => project.spawn("add", `Do ${title} 好`))
        ])
        expect(results.map(({ stderr }) => stderr).join("")).toBe("")
        added.push(...adding)
        const lines = project.read("TODO.md").split(/(?<=\n)/)
        expect(lines.slice(0, titles.length + 2)).toEqual([
          ...["# Tasks\r\n", "\r\n"],
          ...listed("x", titles.slice(0, added.length)),
          ...listed(" ", titles.slice(added.length))
        ])
        expect(lines.slice(titles.length + 2).sort()).toEqual(listed(" ", added).sort())
      }
    })
  })
