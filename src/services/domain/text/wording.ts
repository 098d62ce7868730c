export const plural = (count: number, noun: string, nouns = `${noun}s`) => `${count} ${count === 1 ? noun : nouns}`

/** Makes a user's text one word of a command that is printed for them to run. */
export const shellWord = (word: string) =>
  /^(?!=)[\p{L}\p{N}_@%+=:,./-]+$/u.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`

/** The first few of a list, and how many more there are. */
export const someOf = (names: ReadonlyArray<string>, most = 5) =>
  names.length > most ? `${names.slice(0, most).join(", ")} and ${names.length - most} more` : names.join(", ")

export const byteSize = (bytes: number) =>
  bytes < 1024
    ? plural(bytes, "byte")
    : bytes < 1024 ** 2
      ? `${Number((bytes / 1024).toFixed(1))} KiB`
      : `${Number((bytes / 1024 ** 2).toFixed(1))} MiB`

/** One line of at most `length` characters. */
export const clip = (text: string, length = 80) => {
  const characters = [...text.replace(/\s+/g, " ").trim()]
  return characters.length > length ? `${characters.slice(0, length - 1).join("")}…` : characters.join("")
}

export const escapeRegExp = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")

export const firstRepeat = (texts: ReadonlyArray<string>) => {
  const seen = new Set<string>()
  return texts.find((text) => seen.size === seen.add(text).size)
}

/** For a file's name on any file system. It may be empty. */
export const slugOf = (text: string) =>
  text
    .toLowerCase()
    .normalize("NFKD")
    .replace(/[^a-z0-9]+/g, "-")
    .slice(0, 40)
    .replace(/^-|-$/g, "")
