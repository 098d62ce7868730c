// Fits a context into what a host will pass on. Nothing is dropped in silence.
import { plural } from "../text/wording.ts"

/** An entry is a line with its indented continuation. */
const entriesOf = (section: string) => section.trimEnd().split(/\n(?=\S)/)

/** Keeps whole entries of each section, up to `bytes` a section, so that the longest sections give way first. */
export const abridgeSections = (text: string, bytes: number) => {
  const missing: Array<string> = []
  const sections = text.split(/\n(?=## )/).map((section) => {
    const [heading = "", ...entries] = entriesOf(section)
    let room = bytes
    const kept = entries.filter((entry) => Buffer.byteLength(entry) <= room && (room -= Buffer.byteLength(entry)) >= 0)
    const name = heading.startsWith("## ") ? `"${heading.slice(3)}"` : "the opening"
    if (kept.length < entries.length)
      missing.push(`${entries.length - kept.length} of the ${plural(entries.length, "line")} under ${name}`)
    return [heading, ...kept].join("\n")
  })
  const warning = `AWR: THIS CONTEXT IS INCOMPLETE, because the host limits its size. Missing: ${missing.join("; ")}. Before you do anything else, run \`awr start\` and read all of it.`
  return [warning, ...sections].join("\n\n")
}

/** Cuts at line ends where it can. Each piece has at most `length` UTF-16 units. */
export const splitText = (text: string, length: number) => {
  const pieces: Array<string> = []
  for (let rest = text; rest !== "";) {
    const lineEnd = rest.lastIndexOf("\n", length - 1) + 1
    const anywhere = rest.slice(0, length).isWellFormed() ? length : length - 1
    const end = rest.length <= length ? rest.length : lineEnd > 0 ? lineEnd : anywhere
    pieces.push(rest.slice(0, end))
    rest = rest.slice(end)
  }
  return pieces
}
