import { describe, expect, it } from "vitest"
import { realCommands, rulesAlone } from "./identity/followers.ts"
import { type Shape, shapes } from "./identity/list.ts"
import { newTally, play, type Tally } from "./identity/play.ts"
import { runLength } from "./support/length.ts"

const firstSeed = Number(process.env.IDENTITY_SEED ?? 1)
const editsPerList = 25

const played = async (shape: Shape, lists: number, follower, length = editsPerList) => {
  const tally = newTally()
  for (let seed = firstSeed; seed < firstSeed + lists; seed++) await play(shape, seed, length, follower(), tally)
  return tally
}

const report = (shape: Shape, { wrong, losses, ...counts }: Tally) => {
  if (runLength({ short: false, long: true })) console.log(shape, JSON.stringify({ ...counts, wrong: wrong.length }))
}

describe.each(Object.keys(shapes) as Array<Shape>)("random edits of a %s", (shape) => {
  it("put no history on the wrong task", async () => {
    const tally = await played(shape, runLength({ short: 4, long: 400 }), rulesAlone)
    report(shape, tally)
    expect(tally.wrong.slice(0, 1)).toEqual([])
    // Never to follow, or always to ask, would put nothing in the wrong place either.
    expect(tally.followed / tally.changed).toBeGreaterThan(runLength({ short: 0.5, long: 0.75 }))
    expect((tally.dropped.held + tally.dropped.parked) / tally.changed).toBeLessThan(0.01)
  })

  it("come out the same through the commands as by the rules alone", { timeout: 300_000 }, async () => {
    const [lists, length] = runLength({ short: [1, 2], long: [3, editsPerList] })
    const tally = await played(shape, lists, realCommands, length)
    expect(tally.wrong).toEqual([])
    expect(tally).toEqual(await played(shape, lists, rulesAlone, length))
  })
})
