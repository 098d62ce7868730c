// Puts users' text into Markdown that a forge will render, so that it stays text there.
const flat = (text: string) => text.replace(/\s+/g, " ").trim()

export const markdownCode = (text: string): string => {
  const code = flat(text)
  const fence = "`".repeat((code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0) + 1)
  return code.includes("`") || code === "" ? `${fence} ${code} ${fence}` : `${fence}${code}${fence}`
}

/** A forge makes a mention, a link or an emoji of these, or closes an issue for them. Only a code span stops that. */
const isLive = /@\w|#\d|\bGH-\d|:\/\/|\bwww\.|:[a-z+-][\w+-]*:/i

const escaped = (text: string) =>
  text
    .split(" ")
    .map((word) => (isLive.test(word) ? markdownCode(word) : word.replace(/[\\`*_[\]<>~&|$#]/g, "\\$&")))
    .join(" ")

/** The user's own code spans stay, where they stand between words. One with a bar would split a table's cell. */
const codeSpan = /(?<=^| )(`[^`|]+`)(?=$| |[.,;:!?)](?:$| ))/

/** On one line, and safe at the start of one. */
export const markdownText = (text: string): string =>
  flat(text)
    .split(codeSpan)
    .map((part, at) => (at % 2 === 1 ? part : escaped(part)))
    .join("")
    .replace(/^[-+=]|(?<=^\d+)[.)](?= |$)/, "\\$&")
