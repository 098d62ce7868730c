const linesOf = (text: string) => text.split(/\r\n|[\r\n]/)

/** The lines that one patch changes, marked `-` and `+`, and the line where they begin. A patch touches one place. */
export const lineDiff = (previous: string, text: string) => {
  const [before, after] = [linesOf(previous), linesOf(text)]
  const most = Math.min(before.length, after.length)
  let head = 0
  while (head < most && before[head] === after[head]) head += 1
  let tail = 0
  while (head + tail < most && before.at(-1 - tail) === after.at(-1 - tail)) tail += 1

  const added = after.slice(head, after.length - tail)
  const diff: Array<ReadonlyArray<string>> = []
  let from = 0
  const addUpTo = (end: number) => diff.push(added.slice(from, end).map((line) => `+ ${line}`))
  for (const line of before.slice(head, before.length - tail)) {
    const kept = added.indexOf(line, from)
    if (kept >= 0) {
      addUpTo(kept)
      from = kept + 1
    }
    diff.push([`${kept < 0 ? "-" : " "} ${line}`])
  }
  addUpTo(added.length)
  return { line: head + 1, diff: diff.flat() }
}
