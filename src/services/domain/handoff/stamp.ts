// A packet's closing comment lists the hashes of AWR's own lines, so every other line is known to be someone else's.
import { sha256 } from "../hash.ts"
import { type Draft, itemMark } from "./packet.ts"

const stampPattern = /^<!-- awr-lines:([0-9a-f,]*) -->$/m

export const markOf = (section: string, text: string) => sha256(`${section}\n${text.replace(itemMark, "")}`).slice(0, 6)

export const isStamped = (text: string) => stampPattern.test(text)

export const marksIn = (packet: string): ReadonlySet<string> => new Set(stampPattern.exec(packet)?.[1]?.split(","))

export const withoutStamp = (packet: string) => packet.replace(stampPattern, "")

export const stampOf = (draft: Draft) => {
  const marks = Object.entries(draft).flatMap(([name, lines]) =>
    lines.filter((text) => text !== "").map((text) => markOf(name, text))
  )
  return `<!-- awr-lines:${marks.join(",")} -->`
}
