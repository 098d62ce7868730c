export const figure = (count: number) => count.toLocaleString("en")

export const ago = (at: number, now: number) => {
  const minutes = Math.floor((now - at) / 60_000)
  if (minutes < 1) return "just now"
  if (minutes < 60) return `${minutes} min ago`
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)} h ago` : `${Math.floor(minutes / 1440)} days ago`
}

export const dateOf = (at: number) => new Date(at).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" })
