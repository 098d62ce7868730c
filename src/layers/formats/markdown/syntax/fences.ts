/** For each line of Markdown, whether it lies in a code fence. This is for the readers that do not parse the file. */
export const fencedLines = (lines: ReadonlyArray<string>) => {
  let open = ""
  return lines.map((line) => {
    const [, fence, rest = ""] = /^ {0,3}(`{3,}(?!.*`)|~{3,})(.*)/.exec(line) ?? []
    if (fence === undefined) return open !== ""
    // Only a bare fence of the same kind, and at least as long, closes one.
    open = open === "" ? fence : fence.startsWith(open) && rest.trim() === "" ? "" : open
    return true
  })
}
