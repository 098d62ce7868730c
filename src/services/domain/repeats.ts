export const firstRepeat = (texts: ReadonlyArray<string>) => {
  const seen = new Set<string>()
  return texts.find((text) => seen.size === seen.add(text).size)
}
