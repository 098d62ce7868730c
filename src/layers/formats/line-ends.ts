/** Writers see LF or CRLF and a final line break. `restore` takes back what that changed. */
export const normalizeEnds = (saved: string) => {
  const bareCr = saved.includes("\r") && !saved.includes("\n")
  const text = bareCr ? saved.replaceAll("\r", "\n") : saved
  const eol = text.includes("\r\n") ? "\r\n" : "\n"
  const unterminated = text !== "" && !text.endsWith("\n")
  const restore = (patched: string) => {
    const trimmed = unterminated ? patched.replace(/\r?\n$/, "") : patched
    return bareCr ? trimmed.replaceAll("\n", "\r") : trimmed
  }
  return { text: unterminated ? text + eol : text, eol, restore }
}

/** Replaces the lines from `start` up to `end`, counted from 0. Every other line keeps its own ending. */
export const replaceLines = (text: string, start: number, end: number, lines: ReadonlyArray<string>) => {
  const old = text.split(/(?<=\n)/)
  const eol = (old[start] ?? old.at(-1))?.endsWith("\r\n") ? "\r\n" : "\n"
  return [...old.slice(0, start), ...lines.map((line) => line + eol), ...old.slice(end)].join("")
}
