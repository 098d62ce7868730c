// The lines of a packet, safe whatever text goes into them.
import { withholdCredentials } from "../secrets/screen.ts"
import { clip } from "../text/wording.ts"
import { columns } from "./packet.ts"

/** Users' text on one line, where it cannot open a section or a comment, and without any credential. */
export const inline = (text: string, length = Infinity) =>
  clip(withholdCredentials(clip(text, Infinity)), length).replaceAll("<!--", "<\\!--")

const row = (...cells: ReadonlyArray<string>) =>
  `| ${cells.map((cell) => inline(cell).replace(/\\?\|/g, "\\|")).join(" | ")} |`

export const table = (name: keyof typeof columns, rows: ReadonlyArray<ReadonlyArray<string>>) => [
  row(...columns[name]),
  `|${"---|".repeat(columns[name].length)}`,
  ...rows.map((cells) => row(...cells))
]

export const bullets = (texts: ReadonlyArray<string | false | undefined>) =>
  texts.flatMap((text) => (text ? `- ${inline(text)}` : []))
export const numbered = (texts: ReadonlyArray<string>) => texts.map((text) => `1. ${inline(text)}`)
