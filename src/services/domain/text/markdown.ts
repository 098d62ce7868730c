// Puts users' text into Markdown that a forge will render, so that it stays text there.
const flat = (text: string) => text.replace(/\s+/g, " ").trim()

export const markdownCode = (text: string): string => {
  const code = flat(text)
  const fence = "`".repeat((code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0) + 1)
  return code.includes("`") || code === "" ? `${fence} ${code} ${fence}` : `${fence}${code}${fence}`
}

/** A forge makes a mention, a link or an emoji of these, or closes an issue for them. Only a code span stops that. */
const isLive = /@\w|#\d|\bGH-\d|:\/\/|\bwww\.|:[a-z+-][\w+-]*:/i

/** On one line, and safe at the start of one. */
export const markdownText = (text: string): string =>
  flat(text)
    .split(" ")
    .map((word) => (isLive.test(word) ? markdownCode(word) : word.replace(/[\\`*_[\]<>~&|$#]/g, "\\$&")))
    .join(" ")
    .replace(/^[-+=]|(?<=^\d+)[.)](?= |$)/, "\\$&")
