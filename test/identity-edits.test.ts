import { describe, expect, it } from "vitest"
import { rulesAlone } from "./identity/followers.ts"
import { type Shape, shapes } from "./identity/list.ts"
import { played, type Tally } from "./identity/play.ts"
import { runLength } from "./support/length.ts"

const isLong = runLength({ short: false, long: true })

const report = (shape: Shape, { wrong, losses, ...counts }: Tally) => {
  if (isLong) console.log(shape, JSON.stringify({ ...counts, wrong: wrong.length }))
}

describe.each(Object.keys(shapes) as Array<Shape>)("random edits of a %s", (shape) => {
  it("put no history on the wrong task", { timeout: 600_000 }, async () => {
    const tally = await played(
      shape,
      Number(process.env.IDENTITY_LISTS ?? runLength({ short: 4, long: 134 })),
      rulesAlone
    )
    report(shape, tally)
    expect(tally.wrong.slice(0, 1)).toEqual([])
    // Never to follow, or always to ask, would put nothing in the wrong place either.
    expect(tally.followed / tally.changed).toBeGreaterThan(runLength({ short: 0.5, long: 0.7 }))
    expect((tally.dropped.held + tally.dropped.parked) / tally.changed).toBeLessThan(0.01)
  })
})
